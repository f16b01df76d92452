#include "formats/pprof/pprof_stream.h"

#include "base/bytes.h"
#include "base/interner.h"
#include "base/text.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16
};

struct pprof_stream {
    FILE *file;
    z_stream gzip;
    byte_array packed;
    struct interner strings;
};

struct pprof_stream *pprof_stream_open(FILE *file) {
    struct pprof_stream *stream = allocate_zeroed(1, sizeof *stream);
    stream->file = file;
    if (deflateInit2(&stream->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static void deflate_bytes(struct pprof_stream *stream, size_t size, int flush) {
    uint8_t buffer[1 << 14];
    stream->gzip.next_in = stream->packed.items;
    stream->gzip.avail_in = (uInt)size;
    do {
        stream->gzip.next_out = buffer;
        stream->gzip.avail_out = sizeof buffer;
        deflate(&stream->gzip, flush);
        fwrite(buffer, 1, sizeof buffer - stream->gzip.avail_out, stream->file);
    } while (!stream->gzip.avail_out);
}

void pprof_stream_write(struct pprof_stream *stream, const Pprof__Profile *part) {
    ARRAY_RESERVE(stream->packed, pprof__profile__get_packed_size(part));
    deflate_bytes(stream, pprof__profile__pack(part, stream->packed.items), Z_NO_FLUSH);
}

// Strict readers refuse a whole profile for one text that is not UTF-8.
uint32_t pprof_stream_string(struct pprof_stream *stream, const char *text) {
    char *valid = text_valid(text);
    uint32_t index = interner_add(&stream->strings, valid);
    free(valid);
    return index;
}

static void write_strings(struct pprof_stream *stream) {
    for (uint32_t index = 0; index <= stream->strings.texts.count; index++) {
        const char *text = interner_text(&stream->strings, index);
        ProtobufCBinaryData data = {strlen(text), (uint8_t *)text};
        PPROF_WRITE(stream, .n_strings = 1, .strings = &data);
    }
}

void pprof_stream_close(struct pprof_stream *stream) {
    write_strings(stream);
    deflate_bytes(stream, 0, Z_FINISH);
    deflateEnd(&stream->gzip);
    interner_clear(&stream->strings);
    free(stream->packed.items);
    free(stream);
}
