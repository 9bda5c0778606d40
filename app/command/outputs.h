/** The names of the files that each command may write, known before it runs. */
#ifndef RDR_APP_COMMAND_OUTPUTS_H
#define RDR_APP_COMMAND_OUTPUTS_H

#include "app/command/command.h"

bool rdr_command_may_write(const rdr_command *command, const rdr_settings *settings,
                           rdr_options options, const char *name);

/* Conditions on outputs. */
bool rdr_imports(const rdr_settings *settings, const char *folder);
bool rdr_saves_field(const rdr_settings *settings, const char *folder);
bool rdr_has_users_law(const rdr_settings *settings, const char *folder);
bool rdr_links_name_is_free(const rdr_settings *settings, const char *folder);

/* The outputs of presenters that several commands share. */
// clang-format off
#define RDR_HEAT_OUTPUTS \
    {.files = "temperature.csv|heat_map.csv|heating_matrix.csv", \
     .figures = "timeline|heat-map|heat-animation|heating-matrix"}, \
    {.files = "detuning.csv", .when = rdr_has_users_law}, \
    {.files = "field.vtk", .when = rdr_saves_field}
#define RDR_ACCOUNT_OUTPUTS \
    {.files = "account.csv|timeline.json", .figures = "account"}, \
    {.files = "flows.csv", .when = rdr_imports}
#define RDR_LINK_OUTPUTS \
    {.files = "busiest-links.csv|link-loads.csv", .figures = "links"}, \
    {.files = "links.csv", .when = rdr_links_name_is_free}
#define RDR_VALIDATION_OUTPUTS \
    {.files = "validation.csv|errors.csv|rankings.csv", .figures = "validation"}
// clang-format on

#endif
