#include "core/file.h"
#include "core/memory.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static rdr_status refuse_size(const char *path, size_t limit_bytes, rdr_error *err) {
    return rdr_fail(err, RDR_EINPUT, "%s: the file is larger than the limit of %zu %s", path,
                    limit_bytes >> (limit_bytes >> 20 ? 20 : 0),
                    limit_bytes >> 20 ? "MiB" : "bytes");
}

/* Reads to the end rather than by the file's size, so that pipes work too. */
static rdr_status read_stream(FILE *stream, const char *path, size_t limit_bytes, char **bytes,
                              size_t *size, rdr_error *err) {
    struct stat info;
    const bool sized = fstat(fileno(stream), &info) == 0 && S_ISREG(info.st_mode);
    if (sized && (uintmax_t)info.st_size > limit_bytes) return refuse_size(path, limit_bytes, err);
    size_t capacity = 0, wanted = sized ? (size_t)info.st_size + 2 : 65536;
    do {
        if (!RDR_RESERVE(*bytes, capacity, *size + wanted))
            return rdr_fail(err, RDR_ENOMEM, "%s: out of memory after %zu MiB of the file", path,
                            *size >> 20);
        *size += fread(*bytes + *size, 1, wanted - 1, stream);
        if (ferror(stream))
            return rdr_fail(err, RDR_EINPUT, "%s: cannot read the file: %s", path, strerror(errno));
        if (*size > limit_bytes) return refuse_size(path, limit_bytes, err);
        wanted = 65536;
    } while (!feof(stream));
    (*bytes)[*size] = '\0';
    return RDR_OK;
}

rdr_status rdr_read_bytes(const char *path, size_t limit_bytes, char **bytes, size_t *size,
                          rdr_error *err) {
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return rdr_fail(err, RDR_EINPUT, "%s: cannot open the file: %s", path, strerror(errno));
    char *buffer = NULL;
    size_t length = 0;
    const rdr_status status = read_stream(stream, path, limit_bytes, &buffer, &length, err);
    fclose(stream);
    if (status != RDR_OK) {
        free(buffer);
        return status;
    }
    *bytes = buffer;
    *size = length;
    return RDR_OK;
}

static bool is_utf8(const unsigned char *bytes, size_t size) {
    for (size_t at = 0; at < size; at++) {
        if (bytes[at] < 0x80) continue;
        if (bytes[at] < 0xc2 || bytes[at] > 0xf4) return false;
        for (int following = bytes[at] < 0xe0   ? 1
                             : bytes[at] < 0xf0 ? 2
                                                : 3;
             following > 0; following--)
            if (++at >= size || (bytes[at] & 0xc0) != 0x80) return false;
    }
    return true;
}

/* NULL for UTF-8. */
static const char *guess_encoding(const unsigned char *bytes, size_t size) {
    if (size >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe) return "UTF-16LE";
    if (size >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff) return "UTF-16BE";
    if (size >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) return "UTF-16LE";
    if (size >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]) return "UTF-16BE";
    return is_utf8(bytes, size) ? NULL : "WINDOWS-1252";
}

static rdr_status refuse_binary(const char *path, rdr_error *err) {
    return rdr_fail(err, RDR_EINPUT,
                    "%s: this is not a text file; unpack it, or save it as text or CSV in UTF-8",
                    path);
}

static rdr_status recode(const char *path, const char *encoding, char **bytes, size_t *size,
                         rdr_error *err) {
    size_t input_left = *size, output_left = 3 * *size;
    char *recoded = malloc(output_left + 1);
    if (!recoded) return rdr_out_of_memory(err);
    char *input = *bytes, *output = recoded;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        iconv(converter, &input, &input_left, &output, &output_left);
        iconv_close(converter);
    }
    *output = '\0';
    free(*bytes);
    *bytes = recoded;
    *size = (size_t)(output - recoded);
    return input_left == 0 ? RDR_OK : refuse_binary(path, err);
}

static void unify_line_ends(char *text) {
    const char *from = text;
    while (strncmp(from, "\ufeff", 3) == 0)
        from += 3;
    for (; *from; from++) {
        /* CR CR LF is what a CSV writer in Windows text mode leaves. */
        if (*from == '\r' && from[1] == '\r' && from[2] == '\n') continue;
        if (*from == '\r' && from[1] == '\n') continue;
        if (*from == '\x1a' && !from[1]) continue; /* DOS end of file */
        *text++ = (char)(*from == '\r' ? '\n' : *from);
    }
    *text = '\0';
}

rdr_status rdr_read_text(const char *path, size_t limit_bytes, char **text, rdr_error *err) {
    char *bytes = NULL;
    size_t size = 0;
    RDR_TRY(rdr_read_bytes(path, limit_bytes, &bytes, &size, err));
    const char *encoding = guess_encoding((const unsigned char *)bytes, size);
    rdr_status status = encoding ? recode(path, encoding, &bytes, &size, err) : RDR_OK;
    if (status == RDR_OK && strlen(bytes) != size) status = refuse_binary(path, err);
    if (status != RDR_OK) {
        free(bytes);
        return status;
    }
    unify_line_ends(bytes);
    *text = bytes;
    return RDR_OK;
}
