#include "core/pool.h"

#include "core/random.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const void *key;
    size_t key_size, value_size;
    guint hash;
} entry;

static guint hash_of(gconstpointer item) {
    return ((const entry *)item)->hash;
}

static gboolean are_equal(gconstpointer first, gconstpointer second) {
    const entry *a = first, *b = second;
    return a->key_size == b->key_size && a->value_size == b->value_size &&
           memcmp(a->key, b->key, a->key_size) == 0;
}

/* Keys are compared whole, so one multiplication for each word is mixing enough. */
static guint hash_key(const char *key, size_t size) {
    uint64_t hash = 0, word = 0;
    for (; size >= sizeof word; key += sizeof word, size -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = ((hash << 27 | hash >> 37) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (guint)rdr_mix_bytes(hash, key, size);
}

void *rdr_pool_find(rdr_pool *pool, rdr_arena *arena, const void *key, size_t key_size,
                    size_t value_size) {
    if (!pool->table) pool->table = g_hash_table_new(hash_of, are_equal);
    const entry wanted = {key, key_size, value_size, hash_key(key, key_size)};
    entry *found = g_hash_table_lookup(pool->table, &wanted);
    if (found) return found + 1;
    const size_t size = sizeof(entry) + value_size + key_size;
    entry *made = arena ? rdr_arena_alloc(arena, size, 1) : NULL;
    if (!made) return NULL;
    *made = wanted;
    made->key = memcpy((char *)(made + 1) + value_size, key, key_size);
    g_hash_table_add(pool->table, made);
    pool->bytes += size + 2 * sizeof(void *);
    return made + 1;
}

void rdr_pool_clear(rdr_pool *pool) {
    if (pool->table) g_hash_table_destroy(pool->table);
    *pool = (rdr_pool){0};
}
