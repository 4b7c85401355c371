/* Where tracks have been, for the overlay. A result holds only where they
 * are. */
#pragma once

#include <gst/pixellist/pixellist.h>

/* Only this many of a list's tracks, the oldest, have a trail. */
#define PXL_MAX_TRAILS 2000
#define PXL_MAX_TRAIL_LENGTH 1000

/* In the frame that pixellist saw, so that a trail follows a change of crop. */
typedef struct
{
  gfloat x, y;
} PxlTrailPoint;

/* A track's last sightings, oldest first. */
typedef struct
{
  guint32 id;
  GArray *points;
} PxlTrail;

typedef struct PxlTrails PxlTrails;

PxlTrails *pxl_trails_new (void);
void pxl_trails_free (PxlTrails *trails);
void pxl_trails_forget (PxlTrails *trails);

/* Adds the sightings in @result, and keeps the last @length of each track.
 * Returns the PxlTrails of its first tracks, in their order. The array is valid
 * until the end of the frame. */
const GArray *pxl_trails_extend (
    PxlTrails *trails, GstPixelListResult *result, guint length);

/* Forgets the lists that were not extended since the last call. */
void pxl_trails_end_frame (PxlTrails *trails);
