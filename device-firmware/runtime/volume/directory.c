#include "runtime/volume/directory.h"

#include "runtime/volume/transaction.h"

#define HASH_BITS 24U
#define SERIAL_BITS 6U
#define POSITION_BITS (HASH_BITS + SERIAL_BITS)
#define POSITION_END (1U << POSITION_BITS)
/* A listing starts with . and .., which are not stored. */
#define DOT_ENTRIES 2U

/* Where a name is, or would go. */
struct spot {
    struct inode directory;
    struct block *block; /* NULL in an empty directory */
    uint32_t index;      /* of the block */
    uint32_t position;
    struct volume_entry *entry; /* NULL if the name is not there */
};

static struct volume_entry *entry_at(struct volume_bucket *bucket, size_t offset)
{
    return offset < bucket->size ? (struct volume_entry *)(bucket->entries + offset) : NULL;
}

static uint8_t *name_of(struct volume_entry *entry)
{
    return (uint8_t *)(entry + 1);
}

static size_t size_of(const struct volume_entry *entry)
{
    return sizeof(*entry) + entry->name_size;
}

static size_t offset_of(struct volume_bucket *bucket, const struct volume_entry *entry)
{
    return entry ? (size_t)((const uint8_t *)entry - bucket->entries) : bucket->size;
}

static struct volume_entry *next(struct volume_bucket *bucket, const struct volume_entry *entry)
{
    return entry_at(bucket, offset_of(bucket, entry) + size_of(entry));
}

static struct volume_entry *first_from(struct volume_bucket *bucket, uint32_t position)
{
    struct volume_entry *entry = entry_at(bucket, 0);

    while (entry && entry->position < position)
        entry = next(bucket, entry);
    return entry;
}

/* The first position after those of the bucket that holds `position`, if it has that depth. */
static uint32_t end_of_bucket(uint32_t position, uint32_t depth)
{
    return (position | ((POSITION_END >> depth) - 1)) + 1;
}

/* The position's first bits in reverse, so that a split leaves one half where it was. */
static uint32_t index_of(uint32_t position, uint32_t depth)
{
    uint32_t index = 0;

    for (uint32_t bit = 0; bit < depth; bit++)
        index |= (position >> (POSITION_BITS - 1 - bit) & 1) << bit;
    return index;
}

static volume_error find_bucket(struct spot *spot)
{
    for (uint32_t depth = spot->directory.is->depth;; depth--) {
        spot->index = index_of(spot->position, depth);
        VOLUME_TRY(tree_read(spot->directory.content, spot->index, 0, &spot->block));
        if (spot->block || depth == 0)
            return VOLUME_OK;
    }
}

static volume_error hash_name(const struct volume_place *place, uint32_t *position)
{
    const struct volume_head *head = &transaction_head()->as.head;
    const struct watz_bytes parts[] = {
        {head->name_salt, sizeof(head->name_salt)},
        {place->name, place->name_size},
    };
    uint8_t digest[WATZ_DIGEST_SIZE];

    if (watz_sha256(parts, 2, digest) != WATZ_OK) {
        cache_break();
        return VOLUME_EIO;
    }
    *position = (uint32_t)(digest[0] << 16 | digest[1] << 8 | digest[2]) << SERIAL_BITS;
    return VOLUME_OK;
}

/* Most directories have one bucket, and then only a new name needs its hash. */
static volume_error locate(const struct volume_place *place, bool needs_hash, struct spot *spot)
{
    *spot = (struct spot){0};
    VOLUME_TRY(inode_read(place->directory, &spot->directory));
    if (needs_hash || spot->directory.is->depth > 0)
        VOLUME_TRY(hash_name(place, &spot->position));
    VOLUME_TRY(find_bucket(spot));
    if (!spot->block)
        return VOLUME_OK;

    struct volume_bucket *bucket = &spot->block->as.bucket;
    for (spot->entry = entry_at(bucket, 0); spot->entry; spot->entry = next(bucket, spot->entry))
        if (spot->entry->name_size == place->name_size &&
            memcmp(name_of(spot->entry), place->name, place->name_size) == 0)
            break;
    return VOLUME_OK;
}

volume_error directory_find(struct volume_place *place)
{
    struct spot spot;

    VOLUME_TRY(locate(place, false, &spot));
    place->inode = spot.entry ? spot.entry->inode : 0;
    place->type = spot.entry ? spot.entry->type : 0;
    return VOLUME_OK;
}

/* Moves `position` past those that are taken, and returns the entry that is to follow it. */
static struct volume_entry *free_position(struct volume_bucket *bucket, uint32_t *position)
{
    struct volume_entry *entry = first_from(bucket, *position);

    for (; entry && entry->position == *position; entry = next(bucket, entry))
        ++*position;
    return entry;
}

static volume_error add_bucket(struct spot *spot)
{
    struct volume_bucket *old = spot->block ? &spot->block->as.bucket : NULL;
    struct volume_inode *directory = spot->directory.is;
    struct block *added;

    if (old && old->depth == HASH_BITS)
        return VOLUME_ENOSPC;
    VOLUME_TRY(tree_change(spot->directory.content, old ? spot->index | 1U << old->depth : 0, false,
                           &added));
    directory->size += VOLUME_BLOCK_SIZE;
    if (!old)
        return VOLUME_OK;

    const uint32_t middle =
        end_of_bucket(spot->position, old->depth) - (POSITION_END >> (old->depth + 1));
    const size_t kept = offset_of(old, first_from(old, middle));
    struct volume_bucket *upper = &added->as.bucket;
    cache_change(spot->block);
    upper->size = (uint16_t)(old->size - kept);
    memcpy(upper->entries, old->entries + kept, upper->size);
    old->size = (uint16_t)kept;
    upper->depth = ++old->depth;
    if (directory->depth < old->depth)
        directory->depth = (uint8_t)old->depth;
    return VOLUME_OK;
}

volume_error directory_make_room(const struct volume_place *place)
{
    const size_t size = sizeof(struct volume_entry) + place->name_size;
    struct spot spot;

    for (;;) {
        VOLUME_TRY(step_begin(STEP_READ));
        VOLUME_TRY(locate(place, true, &spot));
        if (spot.directory.is->links == 0)
            return VOLUME_ENOENT;
        if (spot.entry)
            return VOLUME_OK;
        if (spot.block &&
            spot.block->as.bucket.size + size <= sizeof(spot.block->as.bucket.entries))
            break;
        VOLUME_TRY(step_begin(STEP_GROW));
        VOLUME_TRY(locate(place, true, &spot));
        VOLUME_TRY(add_bucket(&spot));
    }

    uint32_t position = spot.position;
    free_position(&spot.block->as.bucket, &position);
    return position < end_of_bucket(spot.position, HASH_BITS) ? VOLUME_OK : VOLUME_ENOSPC;
}

volume_error directory_set(const struct volume_place *place, uint32_t inode, uint8_t type)
{
    struct spot spot;

    VOLUME_TRY(locate(place, true, &spot));
    if (!spot.block)
        return VOLUME_EIO;
    cache_change(spot.block);
    inode_touch(spot.directory, true);
    if (!spot.entry) {
        struct volume_bucket *bucket = &spot.block->as.bucket;
        const size_t size = sizeof(struct volume_entry) + place->name_size;
        const size_t offset = offset_of(bucket, free_position(bucket, &spot.position));

        memmove(bucket->entries + offset + size, bucket->entries + offset, bucket->size - offset);
        bucket->size = (uint16_t)(bucket->size + size);
        spot.entry = (struct volume_entry *)(bucket->entries + offset);
        spot.entry->position = spot.position;
        spot.entry->name_size = place->name_size;
        memcpy(name_of(spot.entry), place->name, place->name_size);
        spot.directory.is->entries++;
    }
    spot.entry->inode = inode;
    spot.entry->type = type;
    return VOLUME_OK;
}

void directory_clear(struct inode directory)
{
    inode_touch(directory, true);
    directory.is->entries = 0;
    directory.is->depth = 0;
    directory.is->size = 0;
    tree_clear(directory.content);
}

volume_error directory_unset(const struct volume_place *place)
{
    struct spot spot;

    VOLUME_TRY(locate(place, false, &spot));
    if (!spot.entry)
        return VOLUME_ENOENT;
    if (spot.directory.is->entries == 1) {
        directory_clear(spot.directory);
        return VOLUME_OK;
    }
    inode_touch(spot.directory, true);
    spot.directory.is->entries--;

    struct volume_bucket *bucket = &spot.block->as.bucket;
    const size_t offset = offset_of(bucket, spot.entry);
    const size_t size = size_of(spot.entry);
    cache_change(spot.block);
    bucket->size = (uint16_t)(bucket->size - size);
    memmove(bucket->entries + offset, bucket->entries + offset + size, bucket->size - offset);
    return VOLUME_OK;
}

static volume_error list_dots(uint32_t directory, uint32_t position, struct volume_listed *listed)
{
    struct inode inode;

    VOLUME_TRY(step_begin(STEP_READ));
    VOLUME_TRY(inode_read(directory, &inode));
    listed->next = position + 1;
    if (inode.is->links > 0)
        listed->inode = position == 0 ? directory : inode.is->parent;
    listed->type = VOLUME_DIRECTORY;
    listed->name_size = (uint8_t)(position + 1);
    memset(listed->name, '.', listed->name_size);
    return VOLUME_OK;
}

static volume_error list(uint32_t directory, uint64_t position, bool skip_unreadable,
                         struct volume_listed *listed)
{
    listed->inode = 0;
    if (position < DOT_ENTRIES)
        return list_dots(directory, (uint32_t)position, listed);
    for (position -= DOT_ENTRIES; position < POSITION_END;) {
        struct spot spot = {.position = (uint32_t)position};

        VOLUME_TRY(step_begin(STEP_READ));
        VOLUME_TRY(inode_read(directory, &spot.directory));

        const volume_error error = find_bucket(&spot);
        if (error != VOLUME_OK && skip_unreadable) {
            /* Its own depth is not known, but none is deeper than this. */
            position = end_of_bucket(spot.position, spot.directory.is->depth);
            continue;
        }
        if (error != VOLUME_OK || !spot.block)
            return error;

        struct volume_entry *entry = first_from(&spot.block->as.bucket, spot.position);
        if (entry) {
            listed->next = entry->position + 1 + DOT_ENTRIES;
            listed->inode = entry->inode;
            listed->type = entry->type;
            listed->name_size = entry->name_size;
            memcpy(listed->name, name_of(entry), entry->name_size);
            break;
        }
        position = end_of_bucket(spot.position, spot.block->as.bucket.depth);
    }
    return VOLUME_OK;
}

volume_error volume_list(uint32_t directory, uint64_t position, struct volume_listed *listed)
{
    return list(directory, position, false, listed);
}

volume_error directory_list_readable(uint32_t directory, uint64_t position,
                                     struct volume_listed *listed)
{
    return list(directory, position, true, listed);
}
