/* A track and a sighting as they lie in a result. Users' programs read these
 * very bytes, so the layouts never change. docs/formats.md says what the fields
 * mean. */
#pragma once

#include "records.h"

typedef struct
{
  gdouble x, y, vx, vy;
  guint32 id, age, missed;
  /* The index of its blob, or -1 while it is missed. */
  gint32 blob;
  guint32 zeros[4];
} PxlTrack;

/* A sighting of a track from before it had an id. */
typedef struct
{
  PxlTrack track;
  PxlBlob blob;
  /* The tracker's number for the frame. */
  guint32 frame;
  guint32 zero;
} PxlSighting;
