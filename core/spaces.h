/** The spaces that documents and spreadsheets put where a plain one is meant. */
#ifndef RDR_CORE_SPACES_H
#define RDR_CORE_SPACES_H

#include <stddef.h>
#include <string.h>

/** The bytes of the no-break, narrow no-break or thin space that `text` starts with; else 0. */
static inline size_t rdr_odd_space_length(const char *text) {
    if (*text == "\u00a0"[0]) return text[1] == "\u00a0"[1] ? 2 : 0;
    if (*text != "\u202f"[0]) return 0;
    return strncmp(text, "\u202f", 3) == 0 || strncmp(text, "\u2009", 3) == 0 ? 3 : 0;
}

/** Turns each into a plain one, for formats whose words are parted by blanks. */
static inline void rdr_plain_spaces(char *text) {
    char *to = text + strcspn(text, "\xc2\xe2");
    for (const char *from = to; *from;) {
        const size_t odd = rdr_odd_space_length(from);
        *to++ = (char)(odd ? ' ' : *from);
        from += odd ? odd : 1;
    }
    *to = '\0';
}

#endif
