#include "app/cli/arguments.h"

#include "app/api/request.h"
#include "core/names.h"
#include "core/units.h"

#include <getopt.h>
#include <math.h>
#include <string.h>

enum { OPTION_SET = 256, OPTION_SHARD, OPTION_JSON, OPTION_NO_PLOTS, OPTION_VERSION };

static const struct option options[] = {
    {"set", required_argument, NULL, OPTION_SET},
    {"output", required_argument, NULL, 'o'},
    {"jobs", required_argument, NULL, 'j'},
    {"shard", required_argument, NULL, OPTION_SHARD},
    {"json", no_argument, NULL, OPTION_JSON},
    {"no-plots", no_argument, NULL, OPTION_NO_PLOTS},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {NULL, 0, NULL, 0},
};

static const char *option_name(size_t index) {
    return options[index].name;
}

static const char *quote(rdr_arena *arena, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=:,+@%";
    if (*word && !word[strspn(word, plain)]) return word;
    char *quoted = RDR_NEW(arena, char, 4 * strlen(word) + 3), *to = quoted;
    if (!quoted) return "";
    *to++ = '\'';
    for (; *word; word++) {
        *to++ = *word;
        if (*word == '\'') to = stpcpy(to, "\\''");
    }
    *to = '\'';
    return quoted;
}

static const char *join(rdr_arena *arena, int argc, char **argv) {
    size_t size = sizeof "ringdrift";
    for (int i = 1; i < argc; i++)
        size += 4 * strlen(argv[i]) + 3;
    char *line = RDR_NEW(arena, char, size);
    if (!line) return NULL;
    char *to = stpcpy(line, "ringdrift");
    for (int i = 1; i < argc; i++)
        to = stpcpy(stpcpy(to, " "), quote(arena, argv[i]));
    return line;
}

static rdr_status read_threads(const char *text, int32_t *threads, rdr_error *err) {
    double count = 0;
    if (!rdr_parse_number(text, &count) || count != floor(count) || count < 1 ||
        count > RDR_MOST_THREADS)
        return rdr_fail(err, RDR_EINPUT, "-j takes a number of threads from 1 to %d, not \"%.40s\"",
                        RDR_MOST_THREADS, text);
    *threads = (int32_t)count;
    return RDR_OK;
}

static rdr_status take(int option, const char *word, rdr_arguments *arguments, rdr_error *err) {
    switch (option) {
    case 1:
        arguments->words[arguments->word_count++] = optarg;
        break;
    case OPTION_SET:
        arguments->sets[arguments->set_count++] = optarg;
        break;
    case 'o':
        arguments->folder = optarg;
        if (!*optarg) return rdr_fail(err, RDR_EINPUT, "-o needs a folder's name");
        break;
    case 'j':
        return read_threads(optarg, &arguments->threads, err);
    case OPTION_SHARD:
        arguments->shard = optarg;
        break;
    case OPTION_JSON:
        arguments->json = true;
        break;
    case OPTION_NO_PLOTS:
        arguments->no_plots = true;
        break;
    case 'q':
        arguments->quiet = true;
        break;
    case 'h':
        arguments->help = true;
        break;
    case OPTION_VERSION:
        arguments->version = true;
        break;
    case ':':
        return rdr_fail(err, RDR_EINPUT, "%s needs a value", word);
    default:
        return rdr_fail(err, RDR_EINPUT, "unknown option \"%.80s\"; did you mean --%s?", word,
                        rdr_name_nearest(option_name, word + strspn(word, "-")));
    }
    return RDR_OK;
}

rdr_status rdr_arguments_parse(int argc, char **argv, rdr_arguments *arguments, rdr_error *err) {
    *arguments = (rdr_arguments){0};
    arguments->words = RDR_NEW(&arguments->arena, const char *, argc);
    arguments->sets = RDR_NEW(&arguments->arena, const char *, argc);
    arguments->command_line = join(&arguments->arena, argc, argv);
    if (arguments->arena.failed) return rdr_out_of_memory(err);
    while (optind < argc) {
        const char *word = argv[optind];
        const int option = getopt_long(argc, argv, "-:o:j:qh", options, NULL);
        if (option == -1) break;
        RDR_TRY(take(option, word, arguments, err));
    }
    while (optind < argc)
        arguments->words[arguments->word_count++] = argv[optind++];
    return RDR_OK;
}
