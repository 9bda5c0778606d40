#include "workload/import/words.h"

#include "core/file.h"
#include "core/spaces.h"
#include "core/units.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t\v\f";

rdr_status rdr_words_open(const rdr_import *in, rdr_words *words) {
    char *text = NULL;
    RDR_TRY(rdr_read_text(in->path, RDR_IMPORT_MAX_FILE_BYTES, &text, in->err));
    rdr_plain_spaces(text);
    *words = (rdr_words){.in = in, .text = text, .unread = text};
    return RDR_OK;
}

void rdr_words_close(rdr_words *words) {
    free(words->text);
}

char *rdr_words_line(rdr_words *words) {
    while (*words->unread) {
        words->rest_of_line = words->unread;
        words->unread += strcspn(words->unread, "\n");
        if (*words->unread) *words->unread++ = '\0';
        words->line++;
        char *first = rdr_words_next(words);
        if (first) return first;
    }
    return NULL;
}

char *rdr_words_next(rdr_words *words) {
    char *word = words->rest_of_line + strspn(words->rest_of_line, blanks);
    if (*word == '\0' || *word == '#') return NULL;
    words->rest_of_line = word + strcspn(word, blanks);
    if (*words->rest_of_line) *words->rest_of_line++ = '\0';
    return word;
}

bool rdr_word_is(const char *word, const char *wanted) {
    return word && strcasecmp(word, wanted) == 0;
}

static rdr_status refuse_absent(const rdr_words *words, const char *what) {
    return rdr_import_fail(words->in, words->line, "the line ends before its %.40s", what);
}

rdr_status rdr_words_number(const rdr_words *words, const char *word, const char *what, double most,
                            double *value) {
    if (!word) return refuse_absent(words, what);
    if (strchr(word, ',') || !rdr_parse_number(word, value) || *value < 0 || *value > most)
        return rdr_import_fail(words->in, words->line,
                               "%.40s is \"%.40s\"; expected a number from 0 to %g, with no comma",
                               what, word, most);
    return RDR_OK;
}

rdr_status rdr_words_integer(const rdr_words *words, const char *word, const char *what,
                             int64_t least, int64_t most, int64_t *value) {
    if (!word) return refuse_absent(words, what);
    double number = 0;
    if (strchr(word, ',') || !rdr_parse_number(word, &number) || number != floor(number) ||
        number < (double)least || number > (double)most)
        return rdr_import_fail(words->in, words->line,
                               "%.40s is \"%.40s\"; expected a whole number from %lld to %lld",
                               what, word, (long long)least, (long long)most);
    *value = (int64_t)number;
    return RDR_OK;
}

rdr_status rdr_words_end(rdr_words *words) {
    const char *extra = rdr_words_next(words);
    if (!extra) return RDR_OK;
    return rdr_import_fail(words->in, words->line, "found \"%.40s\"; expected the line's end",
                           extra);
}
