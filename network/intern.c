#include "network/intern.h"

#include "core/random.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOTS = 256, BLOCK_WORDS = 8 };

typedef struct rdr_intern_entry {
    uint64_t hash;
    size_t key_size, value_size;
    uint64_t value[];
} entry;

/* Matrices run to megabytes, so whole blocks go through independent, cheaper mixers. */
static uint64_t hash_of(const char *key, size_t size) {
    uint64_t sums[BLOCK_WORDS] = {0}, hash = size;
    if (size < 4 * sizeof sums) return rdr_mix_bytes(hash, key, size);
    for (; size >= sizeof sums; key += sizeof sums, size -= sizeof sums)
        for (size_t i = 0; i < BLOCK_WORDS; i++) {
            uint64_t word = 0;
            memcpy(&word, key + i * sizeof word, sizeof word);
            sums[i] = (sums[i] + (sums[i] >> 29) + word) * UINT64_C(0x9e3779b97f4a7c15);
        }
    return rdr_mix_bytes(rdr_mix_bytes(hash, sums, sizeof sums), key, size);
}

static bool grow(rdr_intern_table *table) {
    const size_t count = table->slot_count ? 2 * table->slot_count : FIRST_SLOTS;
    entry **slots = (entry **)calloc(count, sizeof(entry *));
    if (!slots) {
        table->arena.failed = true;
        return false;
    }
    for (size_t i = 0; i < table->slot_count; i++) {
        if (!table->slots[i]) continue;
        size_t slot = table->slots[i]->hash & (count - 1);
        while (slots[slot])
            slot = (slot + 1) & (count - 1);
        slots[slot] = table->slots[i];
    }
    free((void *)table->slots);
    table->bytes += (count - table->slot_count) * sizeof(entry *);
    table->slots = slots;
    table->slot_count = count;
    return true;
}

void *rdr_intern_alloc(rdr_intern_table *table, size_t size) {
    table->bytes += size;
    return rdr_arena_alloc(&table->arena, size, 1);
}

void *rdr_intern(rdr_intern_table *table, const void *key, size_t key_size, size_t value_size,
                 bool may_add) {
    if (2 * table->count >= table->slot_count && !grow(table)) return NULL;
    const uint64_t hash = hash_of(key, key_size);
    size_t slot = hash & (table->slot_count - 1);
    for (; table->slots[slot]; slot = (slot + 1) & (table->slot_count - 1)) {
        entry *found = table->slots[slot];
        if (found->hash == hash && found->key_size == key_size && found->value_size == value_size &&
            memcmp((char *)found->value + value_size, key, key_size) == 0)
            return found->value;
    }
    entry *made = may_add ? rdr_intern_alloc(table, sizeof *made + value_size + key_size) : NULL;
    if (!made) return NULL;
    *made = (entry){hash, key_size, value_size};
    memcpy((char *)made->value + value_size, key, key_size);
    table->slots[slot] = made;
    table->count++;
    return made->value;
}

void rdr_intern_clear(rdr_intern_table *table) {
    rdr_arena_clear(&table->arena);
    free((void *)table->slots);
    *table = (rdr_intern_table){0};
}

void rdr_word_list_add_real(rdr_word_list *key, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    rdr_word_list_add_wide(key, bits);
}

void *rdr_intern_words(rdr_intern_table *table, const rdr_word_list *key, size_t value_size,
                       bool may_add) {
    if (key->failed) {
        table->arena.failed = true;
        return NULL;
    }
    return rdr_intern(table, key->words, key->count * sizeof *key->words, value_size, may_add);
}
