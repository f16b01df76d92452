#include "render/terminal.h"

#include "base/allocate.h"
#include "base/progress.h"
#include "base/quantity.h"
#include "base/text.h"

#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    PIPE_WIDTH = 120,
    SMALLEST_WIDTH = 40,
};

static size_t width_of(int descriptor) {
    const char *columns = getenv("COLUMNS");
    uint64_t width;
    if (columns && quantity_parse_count(columns, &width) && width)
        return width;
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : PIPE_WIDTH;
}

struct terminal terminal_open(FILE *stream) {
    progress_stop();
    const char *no_colour = getenv("NO_COLOR"), *type = getenv("TERM");
    size_t width = width_of(fileno(stream));
    return (struct terminal){.stream = stream,
                             .width = width > SMALLEST_WIDTH ? width : SMALLEST_WIDTH,
                             .has_colour = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                                           !(type && strcmp(type, "dumb") == 0)};
}

bool terminal_is_narrow(const struct terminal *terminal) {
    return terminal->width < PIPE_WIDTH;
}

void terminal_print(const struct terminal *terminal, enum text_style style, const char *format,
                    ...) {
    static const char *const codes[] = {
        [STYLE_STRONG] = "1", [STYLE_FAINT] = "2", [STYLE_HEADING] = "1;36", [STYLE_SOURCE] = "36"};
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    char *printable = text_printable(text);
    if (terminal->has_colour && style != STYLE_PLAIN)
        fprintf(terminal->stream, "\033[%sm%s\033[0m", codes[style], printable);
    else
        fputs(printable, terminal->stream);
    free(printable);
    free(text);
}

// The bytes up to the last space that fits, or of the first word if none does.
static size_t line_length(const char *text, size_t width) {
    size_t length = strcspn(text, " ");
    for (size_t next = length; text[next] && (next += 1 + strcspn(text + next + 1, " ")) <= width;)
        length = next;
    return length;
}

void terminal_paragraph(const struct terminal *terminal, const char *lead, const char *text) {
    size_t indent = text_width(lead);
    terminal_print(terminal, STYLE_FAINT, "%s", lead);
    for (;;) {
        size_t length = line_length(text, terminal->width - indent);
        terminal_print(terminal, STYLE_PLAIN, "%.*s", (int)length, text);
        fputc('\n', terminal->stream);
        text += length + strspn(text + length, " ");
        if (!*text)
            return;
        fprintf(terminal->stream, "%*s", (int)indent, "");
    }
}

void terminal_heading(const struct terminal *terminal, const char *title, const char *summary) {
    size_t used = text_width(title) + strlen(": ");
    size_t room = terminal->width > used ? terminal->width - used : 0;
    size_t length = terminal_is_narrow(terminal) ? line_length(summary, room) : strlen(summary);
    length = terminal_is_narrow(terminal) && length > room ? 0 : length;
    terminal_print(terminal, STYLE_HEADING, "%s", title);
    terminal_print(terminal, STYLE_PLAIN, "%s%s%.*s", *summary ? ":" : "", length ? " " : "",
                   (int)length, summary);
    fputc('\n', terminal->stream);
    if (summary[length])
        terminal_paragraph(terminal, "  ", summary + length + strspn(summary + length, " "));
}

void terminal_title(const struct terminal *terminal, const char *title, char *summary) {
    fputc('\n', terminal->stream);
    terminal_heading(terminal, title, summary);
    free(summary);
}
