/* The index is a forest of random projection trees over the descriptors of all pictures. Features
 * that share a leaf are compared, which gives each its approximate nearest neighbours, and those
 * vote for their pictures. */
#include "calib/feature_index.h"

#include "calib/pairs.h"

enum { TREES = 4, LEAF = 96, NEAREST = 4, SHORTLIST = 24, FAVOURITES = 4 };

/* A tree is split level by level down to this one, and each subtree is then one job. */
enum { SHARED_LEVELS = 6 };

typedef struct Entry {
    const Feature *feature;
    int picture;
    /* The nearest features of other pictures so far, from the nearest on, and their distances. */
    int16_t pictures[NEAREST];
    int32_t distances[NEAREST];
} Entry;

typedef struct Slot {
    int32_t key, entry;
} Slot;

typedef struct Index {
    Calibration *calib;
    Entry *entries; /* They are in the order of the pictures. */
    Slot *slots;    /* They are in the order of the current tree's leaves. */
    int count, tree, level;
} Index;

/* The last is for qsort's own copy. */
_Static_assert(sizeof(Entry) + 2 * sizeof(Slot) <= INDEX_BYTES_A_FEATURE, "the estimate holds");

/* The same neighbour may turn up in several trees, and a picture gets one vote at most. */
static void offer(Entry *entry, int picture, int32_t distance) {
    if (distance >= entry->distances[NEAREST - 1])
        return;
    int place = 0;
    while (place < NEAREST - 1 && entry->pictures[place] != picture)
        place++;
    if (distance >= entry->distances[place])
        return;
    for (; place && entry->distances[place - 1] > distance; place--) {
        entry->pictures[place] = entry->pictures[place - 1];
        entry->distances[place] = entry->distances[place - 1];
    }
    entry->pictures[place] = (int16_t)picture;
    entry->distances[place] = distance;
}

static void search_leaf(const Index *index, const Slot *slots, int count) {
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++) {
            Entry *one = &index->entries[slots[i].entry], *other = &index->entries[slots[j].entry];
            if (one->picture == other->picture)
                continue;
            const int32_t distance = feature_distance(one->feature, other->feature);
            offer(one, other->picture, distance);
            offer(other, one->picture, distance);
        }
}

static int by_key(const void *first, const void *second) {
    const Slot *a = first, *b = second;
    return a->key != b->key ? a->key - b->key : a->entry - b->entry;
}

/* Sorts a node's features along a direction in which they vary much. That is a sum of random
 * differences, each with the sign that agrees with the sum so far. */
static void split(const Index *index, int first, int count) {
    enum { SAMPLES = 32 };
    Slot *slots = index->slots + first;
    uint64_t random = ((uint64_t)index->tree << 48) + ((uint64_t)count << 24) + first;
    const uint8_t *samples[SAMPLES][2];
    for (int i = 0; i < 2 * SAMPLES; i++)
        samples[i / 2][i % 2] =
            index->entries[slots[random_below(&random, count)].entry].feature->descriptor;
    int16_t direction[DESCRIPTOR_SIZE] = {0};
    for (int i = 0; i < SAMPLES; i++) {
        int32_t along = 0;
        for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++)
            along += direction[bin] * (samples[i][0][bin] - samples[i][1][bin]);
        for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++)
            direction[bin] += (along < 0 ? -1 : 1) * (samples[i][0][bin] - samples[i][1][bin]);
    }
    for (Slot *slot = slots; slot < slots + count; slot++) {
        const uint8_t *descriptor = index->entries[slot->entry].feature->descriptor;
        int32_t key = 0;
        for (int bin = 0; bin < DESCRIPTOR_SIZE; bin++)
            key += direction[bin] * descriptor[bin];
        slot->key = key;
    }
    qsort(slots, count, sizeof *slots, by_key);
}

/* The nodes of one level have equal shares of the features. */
static int node_start(const Index *index, int level, int node) {
    return (int)((int64_t)index->count * node >> level);
}

static void split_node(const Index *index, int level, int node) {
    const int first = node_start(index, level, node);
    split(index, first, node_start(index, level, node + 1) - first);
}

static bool is_leaf_level(const Index *index, int level) {
    return index->count >> level <= LEAF;
}

static void split_one(void *context, int node, int worker) {
    (void)worker;
    const Index *index = context;
    split_node(index, index->level, node);
}

static void search_subtree(void *context, int root, int worker) {
    (void)worker;
    const Index *index = context;
    int level = index->level, nodes = 1;
    for (; !is_leaf_level(index, level); level++, nodes *= 2)
        for (int node = root * nodes; node < (root + 1) * nodes; node++)
            split_node(index, level, node);
    for (int node = root * nodes; node < (root + 1) * nodes; node++) {
        const int first = node_start(index, level, node);
        search_leaf(index, index->slots + first, node_start(index, level, node + 1) - first);
    }
}

static WeftStatus search_forest(Index *index) {
    for (index->tree = 0; index->tree < TREES; index->tree++) {
        for (int i = 0; i < index->count; i++)
            index->slots[i].entry = i;
        for (index->level = 0; index->level < SHARED_LEVELS && !is_leaf_level(index, index->level);
             index->level++)
            TRY(calibration_run(index->calib, 1 << index->level, split_one, index));
        TRY(calibration_run(index->calib, 1 << index->level, search_subtree, index));
    }
    return WEFT_OK;
}

/* A neighbour counts by how much nearer it is than the last, which is most likely a false one. */
static void add_votes(const Entry *entry, float *votes) {
    const int32_t last = entry->distances[NEAREST - 1];
    for (int i = 0; last < INT32_MAX && i < NEAREST - 1; i++)
        votes[entry->pictures[i]] += (float)square(1 - (entry->distances[i] + 1.0) / (last + 1));
}

static WeftStatus elect(const Index *index, const bool *skipped, bool *shortlist,
                        bool *favourites) {
    Calibration *calib = index->calib;
    const Entry *entry = index->entries;
    for (int picture = 0; picture < calib->count; picture++) {
        float votes[MAX_PICTURES] = {0};
        for (; entry < index->entries + index->count && entry->picture == picture; entry++)
            add_votes(entry, votes);
        if (skipped[picture])
            continue;
        choose_best(calib, picture, votes, SHORTLIST, shortlist);
        choose_best(calib, picture, votes, FAVOURITES, favourites);
    }
    choose_consecutive(calib, 1, shortlist);
    choose_consecutive(calib, 1, favourites);
    TRY(pairs_add(calib, shortlist));
    for (Pair *pair = calib->pairs; pair < calib->pairs + calib->pair_count; pair++)
        pair->searched = favourites[choice_index(pair->pictures[0], pair->pictures[1])];
    return WEFT_OK;
}

static void list_entries(const Index *index, const Features *features) {
    Entry *entry = index->entries;
    for (int i = 0; i < index->calib->count * index->calib->moments; i++)
        for (int j = 0; j < features[i].count; j++, entry++) {
            *entry =
                (Entry){.feature = &features[i].items[j], .picture = i / index->calib->moments};
            for (int place = 0; place < NEAREST; place++) {
                entry->pictures[place] = -1;
                entry->distances[place] = INT32_MAX;
            }
        }
}

WeftStatus feature_index_add_pairs(Calibration *calib, const Features *features,
                                   const bool *skipped) {
    Index index = {.calib = calib};
    for (int i = 0; i < calib->count * calib->moments; i++)
        index.count += features[i].count;
    index.entries = calloc(index.count + 1, sizeof *index.entries);
    index.slots = calloc(index.count + 1, sizeof *index.slots);
    bool *shortlist = choice_create(calib->count), *favourites = choice_create(calib->count);
    WeftStatus status = WEFT_OK;
    if (index.entries && index.slots && shortlist && favourites) {
        list_entries(&index, features);
        status = search_forest(&index);
        if (status == WEFT_OK)
            status = elect(&index, skipped, shortlist, favourites);
    } else {
        status = FAIL_MEMORY(calib->error);
    }
    free(index.entries);
    free(index.slots);
    free(shortlist);
    free(favourites);
    return status;
}
