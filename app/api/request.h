/** From a command's arguments to its result and files: what the library and the program share. */
#ifndef RDR_APP_API_REQUEST_H
#define RDR_APP_API_REQUEST_H

#include "app/command/command.h"

enum { RDR_MOST_THREADS = 1024 };

typedef struct {
    const rdr_command *command;
    const rdr_scenario *loaded; /**< If NULL, it is loaded from the next three. */
    const char *scenario;
    const char *const *sets;
    size_t set_count;
    rdr_options options;
    const char *command_line; /**< For the report; may be NULL. */
} rdr_request;

/** The command of this name; refuses any other with the nearest. */
rdr_status rdr_request_command(const char *name, const rdr_command **command, rdr_error *err);
/** Gives `plot` the folder that it reads as the one to write, unless it has another. */
rdr_status rdr_request_complete(rdr_request *request, rdr_error *err);
/** Runs the command and writes its folder, if it has one. */
rdr_status rdr_request_serve(const rdr_request *request, rdr_result **result, rdr_error *err);

#endif
