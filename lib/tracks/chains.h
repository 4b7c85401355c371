/* Starts the tracks of spots that move unlike the others, such as a meteor among
 * stars. Each of its sightings is too far from the last to be linked, and is
 * left over. But leftovers of successive frames seldom lie evenly along a line,
 * or close together, by chance. */
#pragma once

#include "spot-grid.h"

/* In sightings. The less exact a path is, the more of them it takes. */
#define PXL_MAX_CHAIN 8

/* What is left over of one frame. */
typedef struct
{
  /* They are numbered from 0. */
  PXL_SCRATCH_OF (PxlCentre) spots;
  guint n_spots;
  /* How long ago that was. */
  gfloat time;

  PxlSpotGrid grid;
  /* The caller clears this whenever it lists the spots. */
  gboolean has_grid;
} PxlLeftovers;

typedef struct
{
  /* The present one first, then ever earlier ones. */
  PxlLeftovers *frames;
  guint n_frames, n_axes;
  /* As in PxlPopulation. */
  gfloat volume;
} PxlChainSearch;

typedef struct
{
  /* For each of the first @length frames, the index of a spot. */
  guint32 spots[PXL_MAX_CHAIN];
  guint length;
  /* FALSE for a random walk. */
  gboolean flies;
} PxlChain;

/* The best chain that ends with the present frame's @spot. Its length is 0 if
 * chance could have made it, or if there is no memory. */
PxlChain pxl_chain_find (const PxlChainSearch *search, guint32 spot);

void pxl_leftovers_clear (PxlLeftovers *leftovers);
