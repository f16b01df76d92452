#include "render/svg/svg_xml.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const char *substitute(uint32_t character) {
    switch (character) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case 0xfffe: // valid UTF-8, but not characters to XML
    case 0xffff:
        return "\ufffd";
    default:
        return NULL;
    }
}

void svg_xml_write(FILE *file, const char *text) {
    char *printable = text_printable(text);
    for (const char *next = printable; *next;) {
        const char *start = next;
        const char *substituted = substitute(text_next(&next));
        if (substituted)
            fputs(substituted, file);
        else
            fwrite(start, 1, (size_t)(next - start), file);
    }
    free(printable);
}

void svg_xml_write_source(FILE *file, const char *element, const char *source) {
    fprintf(file, "<%s><![CDATA[", element);
    // Minified code such as "a[b[c]]>d" would end the section, so it goes on in a new one.
    for (const char *end; (end = strstr(source, "]]>")); source = end + 2)
        fprintf(file, "%.*s]]><![CDATA[", (int)(end + 2 - source), source);
    fprintf(file, "%s]]></%s>\n", source, element);
}
