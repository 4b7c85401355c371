/* Links one list's blobs from frame to frame into tracks.
 * docs/tracks.md gives the rules. */
#pragma once

#include "core/settings.h"
#include "track.h"

/* The most tracks that wait unseen at one time. It bounds the memory whatever
 * max-missed is. */
#define PXL_MAX_MISSED_TRACKS (1u << 20)

/* A track has got its id, or has ended. (@x, @y) is its last sighting. */
typedef struct
{
  gboolean is_lost;
  guint32 id;
  gdouble x, y;
} PxlTrackEvent;

typedef struct
{
  /* The frames since the last one that was linked: 1, or more after a gap. */
  guint n_steps;
  /* Any time. A track remembers that of its first frame. */
  guint64 time;
  /* Linking sets the track of each. */
  PxlBlob *blobs;
  guint n_blobs;
  /* It rises from frame to frame, and labels their sightings. */
  guint32 number;
} PxlLinkFrame;

typedef struct PxlLinker PxlLinker;

/* Borrows both, which several linkers may share. *@last_id is the last id that
 * was given, and PxlTrackEvents are appended to @events. */
PxlLinker *pxl_linker_new (guint32 *last_id, GArray *events);
void pxl_linker_free (PxlLinker *linker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlLinker, pxl_linker_free)

/* Fails if memory or the ids have run out. */
gboolean pxl_linker_link (PxlLinker *linker, const PxlLinkSettings *settings,
    const PxlLinkFrame *frame, GError **error);

void pxl_linker_end_tracks (PxlLinker *linker);

/* These three are about the tracks that have an id, in the order of their
 * ids. */
guint pxl_linker_count_tracks (const PxlLinker *linker);
void pxl_linker_copy_tracks (const PxlLinker *linker, PxlTrack *to);
guint64 pxl_linker_get_first_time (const PxlLinker *linker, guint index);

/* The earlier sightings of the tracks that got their ids in the last frame, by
 * frame and id. They are borrowed until the next frame. */
const PxlSighting *pxl_linker_get_early_sightings (
    const PxlLinker *linker, guint *n_sightings);

/* How many frames, up to the last one, have sightings that still wait for an
 * id. */
guint32 pxl_linker_count_open_frames (const PxlLinker *linker);

/* How many things the searches of the last frame looked at. */
guint64 pxl_linker_get_work (const PxlLinker *linker);
