/* Recycles the device buffers that hold one stream's lists. Any thread may use
 * the pool, which lives until its last list has come back. */
#pragma once

#include "task.h"

/* The header and the items share a buffer, so that one read fetches both. */
typedef struct
{
  PxlListBuffer layout;
  PxlBuffer buffer;
  /* Sub-buffers for users' kernels. */
  cl_mem header, points;
  /* A copy of the start of @buffer, as far as that has been fetched. */
  PxlSharedMemory *host;
  /* The PxlFences of commands outside the stream's queue that read the list. It
   * is not used again until they have passed. */
  GPtrArray *readers;
} PxlList;

typedef struct PxlListPool PxlListPool;

PxlListPool *pxl_list_pool_new (PxlDevice *device, gsize item_bytes);

/* Lets go of the pool. Lists that come back after this are freed. */
void pxl_list_pool_close (PxlListPool *pool);

/* Returns an idle list, or a new one, with room for at least @capacity items,
 * and for their noise if it is wanted. It never waits for a reader. */
PxlList *pxl_list_pool_take (
    PxlListPool *pool, guint capacity, gboolean with_noise, GError **error);
void pxl_list_pool_give_back (PxlListPool *pool, PxlList *list);

/* Capacities are powers of two, so that a changing cap seldom allocates. */
guint pxl_list_round_capacity (guint n_items, gsize item_bytes);
