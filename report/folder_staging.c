/* The hidden folder's life: it is made, its files are moved out, and it is removed. */
#include "report/folder.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    if (path) nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* What a killed process of this machine left. Another machine's may still be at work. */
static void remove_abandoned(rdr_folder *folder, const char *prefix) {
    DIR *listing = opendir(folder->destination);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0) continue;
        const pid_t owner = (pid_t)strtol(entry->d_name + strlen(prefix), NULL, 10);
        if (owner > 0 && kill(owner, 0) != 0 && errno == ESRCH)
            remove_tree(
                rdr_arena_printf(&folder->arena, "%s/%s", folder->destination, entry->d_name));
    }
    closedir(listing);
}

rdr_folder rdr_folder_start(const char *destination, rdr_progress progress, rdr_error *err) {
    rdr_folder folder = {.destination = destination,
                         .progress = progress,
                         .status = rdr_make_folder(destination, err),
                         .err = err};
    struct utsname machine = {0};
    uname(&machine);
    char prefix[sizeof machine.nodename + 16];
    snprintf(prefix, sizeof prefix, ".unfinished-%s@", machine.nodename);
    char *path =
        rdr_arena_printf(&folder.arena, "%s/%s%ld-XXXXXX", destination, prefix, (long)getpid());
    if (!rdr_folder_ok(&folder)) return folder;
    remove_abandoned(&folder, prefix);
    folder.path = mkdtemp(path);
    if (!folder.path)
        folder.status =
            rdr_fail(err, RDR_EIO, "%s: cannot write: %s", destination, strerror(errno));
    return folder;
}

typedef struct {
    const char *from, *to;
} move;

/* The moves so far, so that they can be undone. */
typedef struct {
    rdr_folder *folder;
    move *done;
    size_t count;
} exchange;

static void move_file(exchange *self, const char *name, const char *from, const char *to) {
    rdr_folder *folder = self->folder;
    const move next = {rdr_arena_printf(&folder->arena, "%s/%s", from, name),
                       rdr_arena_printf(&folder->arena, "%s/%s", to, name)};
    if (folder->status != RDR_OK) return;
    if (!next.from || !next.to) {
        folder->status = rdr_out_of_memory(folder->err);
        return;
    }
    /* A folder of that name is the user's own, and would be deleted with the earlier files. */
    struct stat info;
    const bool is_folder = lstat(next.from, &info) == 0 && S_ISDIR(info.st_mode);
    if (!is_folder && rename(next.from, next.to) == 0)
        self->done[self->count++] = next;
    else if (is_folder || errno != ENOENT || from != folder->destination)
        folder->status = rdr_fail(folder->err, RDR_EIO, "cannot replace %s/%s: %s",
                                  folder->destination, name, strerror(is_folder ? EISDIR : errno));
}

static void exchange_files(rdr_folder *folder, struct dirent *const *files, size_t count,
                           const char *seal) {
    exchange self = {folder, RDR_NEW(&folder->arena, move, 2 * count + folder->outdated_count), 0};
    const char *earlier = rdr_arena_printf(&folder->arena, "%s/.earlier", folder->path);
    if (!rdr_folder_ok(folder)) return;
    folder->status = rdr_make_folder(earlier, folder->err);
    bool sealed = false;
    for (size_t i = 0; i < count; i++)
        sealed |= strcmp(files[i]->d_name, seal) == 0;
    if (sealed) move_file(&self, seal, folder->destination, earlier);
    for (size_t i = 0; i < folder->outdated_count; i++)
        move_file(&self, folder->outdated[i], folder->destination, earlier);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(files[i]->d_name, seal) == 0) continue;
        move_file(&self, files[i]->d_name, folder->destination, earlier);
        move_file(&self, files[i]->d_name, folder->path, folder->destination);
    }
    if (sealed) move_file(&self, seal, folder->path, folder->destination);
    while (folder->status != RDR_OK && self.count-- > 0)
        rename(self.done[self.count].to, self.done[self.count].from);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static void publish(rdr_folder *folder, const char *seal) {
    struct dirent **files = NULL;
    const int count = scandir(folder->path, &files, is_visible, alphasort);
    if (count < 0)
        folder->status = rdr_fail(folder->err, RDR_EIO, "%s: cannot write: %s", folder->destination,
                                  strerror(errno));
    else
        exchange_files(folder, files, (size_t)count, seal);
    for (int i = 0; i < count; i++)
        free(files[i]);
    free(files);
}

/* The user knows a file by the name that it was to have. */
static void hide_staging(const rdr_folder *folder) {
    const char *hidden = folder->path + strlen(folder->destination);
    char *at = strstr(folder->err->message, hidden);
    if (at) memmove(at, at + strlen(hidden), strlen(at + strlen(hidden)) + 1);
}

rdr_status rdr_folder_close(rdr_folder *folder, const char *seal) {
    if (folder->path && rdr_folder_ok(folder)) publish(folder, seal);
    if (folder->path && folder->status != RDR_OK) hide_staging(folder);
    remove_tree(folder->path);
    free(folder->outdated);
    rdr_arena_clear(&folder->arena);
    return folder->status;
}
