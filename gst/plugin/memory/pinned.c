#include "pinned.h"

#include <string.h>

/* Pinning takes milliseconds, and some decoders allocate for every frame. */
#define MAX_SPARE_BLOCKS 16

typedef struct
{
  GstMemory parent;
  /* A share borrows its parent's block. */
  PxlBlock *block;
  guint8 *data;
  gint n_writers;
} PinnedMemory;

G_DECLARE_FINAL_TYPE (PxlPinnedAllocator, pxl_pinned_allocator, PXL,
    PINNED_ALLOCATOR, GstAllocator)

struct _PxlPinnedAllocator
{
  GstAllocator parent;
  PxlDevice *device;
  /* Under the object lock. */
  GQueue spare;
};

G_DEFINE_TYPE (PxlPinnedAllocator, pxl_pinned_allocator, GST_TYPE_ALLOCATOR)

static PxlBlock *
take_block (PxlPinnedAllocator *self, gsize bytes)
{
  for (;;) {
    PxlBlock *block;

    GST_OBJECT_LOCK (self);
    block = g_queue_pop_head (&self->spare);
    GST_OBJECT_UNLOCK (self);
    if (!block)
      return pxl_block_new (self->device, bytes, NULL);
    if (block->bytes == bytes) {
      pxl_block_wait (block);
      return block;
    }
    pxl_block_free (block);
  }
}

static GstMemory *
allocate (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  gsize align = params->align | 63;
  gsize max_size = params->prefix + size + params->padding;
  PxlBlock *block =
      take_block (PXL_PINNED_ALLOCATOR (allocator), max_size + align);
  PinnedMemory *memory;

  if (!block)
    return NULL;
  memory = g_new0 (PinnedMemory, 1);
  gst_memory_init (&memory->parent, params->flags, allocator, NULL, max_size,
      align, params->prefix, size);
  memory->block = block;
  memory->data = block->data + (-(guintptr) block->data & align);
  if (params->flags & GST_MEMORY_FLAG_ZERO_PREFIXED)
    memset (memory->data, 0, params->prefix);
  if (params->flags & GST_MEMORY_FLAG_ZERO_PADDED)
    memset (memory->data + params->prefix + size, 0, params->padding);
  return &memory->parent;
}

static void
release (GstAllocator *allocator, GstMemory *memory)
{
  PxlPinnedAllocator *self = PXL_PINNED_ALLOCATOR (allocator);
  PxlBlock *block = memory->parent ? NULL : ((PinnedMemory *) memory)->block;

  GST_OBJECT_LOCK (self);
  if (block && self->spare.length < MAX_SPARE_BLOCKS)
    g_queue_push_tail (&self->spare, g_steal_pointer (&block));
  GST_OBJECT_UNLOCK (self);
  g_clear_pointer (&block, pxl_block_free);
  g_free (memory);
}

static gpointer
map (GstMemory *base, GstMapInfo *info, gsize max_size)
{
  PinnedMemory *memory = (PinnedMemory *) base;

  if (info->flags & GST_MAP_WRITE) {
    g_atomic_int_inc (&memory->n_writers);
    pxl_block_wait (memory->block);
  }
  return memory->data;
}

static void
unmap (GstMemory *base, GstMapInfo *info)
{
  if (info->flags & GST_MAP_WRITE)
    g_atomic_int_add (&((PinnedMemory *) base)->n_writers, -1);
}

static GstMemory *
share (GstMemory *base, gssize offset, gssize size)
{
  PinnedMemory *memory = (PinnedMemory *) base,
               *part = g_new0 (PinnedMemory, 1);
  GstMemory *root = base->parent ? base->parent : base;

  gst_memory_init (&part->parent,
      GST_MINI_OBJECT_FLAGS (root) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
      base->allocator, root, base->maxsize, base->align,
      base->offset + (gsize) offset,
      size < 0 ? base->size - (gsize) offset : (gsize) size);
  part->block = memory->block;
  part->data = memory->data;
  return &part->parent;
}

static void
finalize (GObject *object)
{
  PxlPinnedAllocator *self = PXL_PINNED_ALLOCATOR (object);

  g_queue_clear_full (&self->spare, (GDestroyNotify) pxl_block_free);
  pxl_device_unref (self->device);
  G_OBJECT_CLASS (pxl_pinned_allocator_parent_class)->finalize (object);
}

static void
pxl_pinned_allocator_class_init (PxlPinnedAllocatorClass *class)
{
  G_OBJECT_CLASS (class)->finalize = finalize;
  GST_ALLOCATOR_CLASS (class)->alloc = allocate;
  GST_ALLOCATOR_CLASS (class)->free = release;
}

static void
pxl_pinned_allocator_init (PxlPinnedAllocator *self)
{
  self->parent.mem_type = "PixelListPinned";
  self->parent.mem_map_full = map;
  self->parent.mem_unmap_full = unmap;
  self->parent.mem_share = share;
}

GstAllocator *
pxl_pinned_allocator_new (PxlDevice *device)
{
  PxlPinnedAllocator *self =
      g_object_new (pxl_pinned_allocator_get_type (), NULL);

  self->device = pxl_device_ref (device);
  return gst_object_ref_sink (self);
}

gboolean
pxl_pinned_describe (GstMemory *memory, PxlDevice *device, PxlPlane *plane)
{
  PinnedMemory *root =
      (PinnedMemory *) (memory->parent ? memory->parent : memory);

  if (!PXL_IS_PINNED_ALLOCATOR (memory->allocator) || !root->block->mem ||
      root->block->device != device)
    return FALSE;
  /* Someone who keeps it mapped could write again without waiting. */
  plane->memory = g_atomic_int_get (&root->n_writers) > 0 ? PXL_MEMORY_PINNED
                                                          : PXL_MEMORY_GUARDED;
  plane->block = root->block;
  return TRUE;
}
