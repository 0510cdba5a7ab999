/* The bytes of files. Past a file's end, its last block holds zeros and no other block exists. */
#include "runtime/volume/inode.h"
#include "runtime/volume/transaction.h"

static size_t part_in_block(uint64_t offset, uint64_t size)
{
    const size_t room = VOLUME_BLOCK_SIZE - offset % VOLUME_BLOCK_SIZE;

    return size < room ? (size_t)size : room;
}

static bool is_too_far(uint64_t offset, uint64_t size)
{
    return offset > VOLUME_FILE_MAX || size > VOLUME_FILE_MAX - offset;
}

/* Up to the end of the request; further once reads have followed on from each other for a while. */
static uint32_t blocks_ahead(uint32_t number, uint64_t offset, size_t size)
{
    static struct {
        uint32_t inode;
        uint64_t start, end;
    } run;

    if (number != run.inode || offset != run.end)
        run.start = offset;
    run.inode = number;
    run.end = offset + part_in_block(offset, size);

    const uint64_t behind = (offset - run.start) / VOLUME_BLOCK_SIZE;
    const uint64_t asked = (offset % VOLUME_BLOCK_SIZE + size - 1) / VOLUME_BLOCK_SIZE;
    const uint64_t ahead = behind > 1 && behind > asked ? behind : asked;
    return ahead < VOLUME_BATCH ? (uint32_t)ahead : VOLUME_BATCH - 1;
}

volume_error volume_read(uint32_t number, uint64_t offset, uint8_t *out, size_t size, size_t *done)
{
    for (*done = 0; *done < size;) {
        struct inode inode;
        struct block *block;

        VOLUME_TRY(step_begin(STEP_READ));
        VOLUME_TRY(inode_read(number, &inode));
        if (offset >= inode.is->size)
            break;

        const size_t rest = size - *done;
        const uint64_t left = inode.is->size - offset;
        const size_t part = part_in_block(offset, left < rest ? left : rest);
        VOLUME_TRY(tree_read(inode.content, offset / VOLUME_BLOCK_SIZE,
                             blocks_ahead(number, offset, rest), &block));
        if (block)
            memcpy(out + *done, block->as.bytes + offset % VOLUME_BLOCK_SIZE, part);
        else
            memset(out + *done, 0, part);
        offset += part;
        *done += part;
    }
    return VOLUME_OK;
}

/* Begins a step that may write to a block of the file, and says whether that block exists. */
static volume_error begin_writing(uint32_t number, uint64_t index, struct inode *inode, bool *found)
{
    VOLUME_TRY(step_begin(STEP_CHANGE));
    VOLUME_TRY(inode_read(number, inode));
    VOLUME_TRY(tree_has(inode->content, index, found));
    if (*found)
        return VOLUME_OK;
    VOLUME_TRY(step_begin(STEP_GROW));
    return inode_read(number, inode);
}

static void extend(struct inode inode, uint64_t end)
{
    inode_touch(inode, true);
    if (inode.is->size < end)
        inode.is->size = end;
}

volume_error volume_write(uint32_t number, uint64_t offset, struct watz_bytes data, size_t *done)
{
    *done = 0;
    if (data.size > 0 && is_too_far(offset, data.size))
        return VOLUME_EFBIG;
    while (*done < data.size) {
        const uint64_t index = offset / VOLUME_BLOCK_SIZE;
        const size_t part = part_in_block(offset, data.size - *done);
        struct inode inode;
        struct block *block;
        bool found;

        VOLUME_TRY(begin_writing(number, index, &inode, &found));
        VOLUME_TRY(tree_change(inode.content, index, part == VOLUME_BLOCK_SIZE, &block));
        memcpy(block->as.bytes + offset % VOLUME_BLOCK_SIZE, data.data + *done, part);
        offset += part;
        *done += part;
        extend(inode, offset);
    }
    return VOLUME_OK;
}

volume_error volume_allocate(uint32_t number, uint64_t offset, uint64_t size)
{
    if (is_too_far(offset, size))
        return VOLUME_EFBIG;
    for (const uint64_t end = offset + size; offset < end;) {
        const uint64_t index = offset / VOLUME_BLOCK_SIZE;
        struct inode inode;
        struct block *block;
        bool found;

        VOLUME_TRY(begin_writing(number, index, &inode, &found));
        if (!found)
            VOLUME_TRY(tree_change(inode.content, index, false, &block));
        offset += part_in_block(offset, end - offset);
        if (inode.is->size < offset)
            extend(inode, offset);
    }
    return VOLUME_OK;
}

static volume_error cut(struct tree content, uint64_t size)
{
    const size_t kept = size % VOLUME_BLOCK_SIZE;
    struct block *last = NULL;

    if (kept > 0)
        VOLUME_TRY(tree_read(content, size / VOLUME_BLOCK_SIZE, 0, &last));
    if (last) {
        cache_change(last);
        memset(last->as.bytes + kept, 0, VOLUME_BLOCK_SIZE - kept);
    }
    return tree_discard(content, size / VOLUME_BLOCK_SIZE + (kept > 0), TREE_END);
}

volume_error volume_resize(uint32_t number, uint64_t size)
{
    struct inode inode;

    if (size > VOLUME_FILE_MAX)
        return VOLUME_EFBIG;
    VOLUME_TRY(step_begin(STEP_CHANGE));
    VOLUME_TRY(inode_read(number, &inode));
    if (size < inode.is->size)
        VOLUME_TRY(cut(inode.content, size));
    inode_touch(inode, true);
    inode.is->size = size;
    return VOLUME_OK;
}
