/* Finds the spots of all sizes that stand clear of an image's noise, and
 * measures each one's width. Those are the votes for the size of the frame's
 * spots. */
#pragma once

#include "scale-space.h"

typedef struct
{
  /* In its band. Spots of equal contrast have equal heights at any size. */
  gdouble height;
  /* Its full width at half its height, in pixels. */
  gdouble width;
  /* From 0 for a ridge to 1. */
  gdouble roundness;
  /* It stands so far above the noise that this has not spoilt its shape. */
  gboolean is_clear;
} PxlVote;

/* Appends the highest to @votes, and returns the number of all. @noise is that
 * of a pixel, and @step the least difference that the values can show. */
guint pxl_votes_collect (
    const PxlScaleSpace *space, gdouble noise, gdouble step, GArray *votes);
