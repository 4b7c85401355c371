/* A k-d tree of blobs' centres. It is slower than the grid where blobs are
 * spread evenly, but neither a clump nor a wide empty space slows it down. */
#pragma once

#include "neighbour.h"
#include "core/scratch.h"

typedef struct
{
  PxlBounds bounds;
  guint first, n_centres;
  /* The first of two neighbouring nodes, or 0 in a leaf. */
  guint children;
} PxlTreeNode;

/* Starts as zeros. */
typedef struct
{
  PXL_SCRATCH_OF (PxlTreeNode) nodes;
  const PxlCentre *centres;
} PxlBlobTree;

/* Reorders @centres, of which there is at least one, and borrows them. FALSE if
 * there is no memory. */
gboolean pxl_blob_tree_build (PxlBlobTree *tree, PxlCentre *centres, guint n);

/* Returns the number of nodes and centres that it looked at. */
guint pxl_blob_tree_search (const PxlBlobTree *tree, const PxlSearch *search);

void pxl_blob_tree_clear (PxlBlobTree *tree);
