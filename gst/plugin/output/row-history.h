/* The row of a track's early sighting is written some frames late, and carries
 * the counts and times of its own frame. This remembers those columns for as
 * long as the tracker may still refer to them. */
#pragma once

#include <gst/pixellist/pixellist.h>

/* The columns that all rows of one list and frame have in common. */
typedef struct
{
  /* The tracker's number for the frame. */
  guint32 frame;
  /* For rows of tracks, and else NULL. */
  GString *start, *times;
  /* For summaries: the encoder's number for the frame, and its stream time. */
  guint64 index, time;
} PxlCommonColumns;

typedef struct PxlRowHistory PxlRowHistory;

PxlRowHistory *pxl_row_history_new (void);
void pxl_row_history_free (PxlRowHistory *history);

/* The PxlCommonColumns, oldest first, of the list that @result continues. Lists
 * of one name are told apart by how many @namesakes come before them on their
 * frame. Frames that were dropped on the way here are missing. */
GQueue *pxl_row_history_get (
    PxlRowHistory *history, GstPixelListResult *result, guint namesakes);

/* Adds a copy of @result's @columns to its list's @frames, and forgets those that
 * no later result will refer to. */
void pxl_row_history_add (GQueue *frames, GstPixelListResult *result,
    const PxlCommonColumns *columns);
