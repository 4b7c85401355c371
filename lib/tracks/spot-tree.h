/* A k-d tree of spots. It is slower than the grid where they are spread evenly,
 * but neither a clump nor a wide empty space slows it down. */
#pragma once

#include "core/scratch.h"
#include "neighbour.h"

typedef struct
{
  PxlBounds bounds;
  guint first, n_spots;
  /* The first of two neighbouring nodes, or 0 in a leaf. */
  guint children;
} PxlTreeNode;

/* Starts as zeros. */
typedef struct
{
  PXL_SCRATCH_OF (PxlTreeNode) nodes;
  PXL_SCRATCH_OF (PxlCentre) spots;
} PxlSpotTree;

/* Copies @spots, of which there is at least one. FALSE if there is no memory. */
gboolean pxl_spot_tree_build (
    PxlSpotTree *tree, const PxlCentre *spots, guint n);

/* Returns the number of nodes and spots that it looked at. */
guint pxl_spot_tree_search (const PxlSpotTree *tree, const PxlSearch *search);

void pxl_spot_tree_clear (PxlSpotTree *tree);
