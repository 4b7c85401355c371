/* Links one list's spots from frame to frame into tracks.
 * docs/methods.md gives the rules. */
#pragma once

#include "centre.h"
#include "core/settings.h"
#include "cpu/team.h"
#include "frame-clock.h"
#include "spot-grid.h"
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
  PxlFrameStep step;
  /* Any time. A track remembers that of its first frame. */
  guint64 time;
  /* It rises from frame to frame, and labels their sightings. */
  guint32 number;

  /* They are numbered from 0. */
  const PxlCentre *spots;
  guint n_spots;
  /* Those of the spots, or NULL if they have none. */
  const PxlBlob *blobs;
  /* Linking sets each spot's track here, or 0. */
  guint32 *ids;

  /* 2 or 3. */
  guint n_axes;
  /* The area or volume that spots can be in. */
  gfloat volume;
  /* In pixels, or 0 if the edges are not known. */
  guint width, height;
  /* It helps, and changes no result. May be NULL. */
  PxlTeam *team;
  /* NULL, or a grid that has been filled with the spots. It is then fit only to be
   * cleared or filled again. */
  PxlSpotGrid *grid;
} PxlLinkFrame;

static inline PxlCentre
pxl_centre_of_blob (const PxlBlob *blobs, guint index)
{
  return (PxlCentre){ { blobs[index].x, blobs[index].y, 0 },
    (gfloat) blobs[index].area, index };
}

/* What a linker has learnt, as users see it. Lengths are in pixels. */
typedef struct
{
  /* "velocity" or "none", whichever is nearer, or "unknown". */
  const gchar *motion;
  /* How far from its expected place a usual track would still take a spot. */
  gdouble max_distance;
  /* The standard deviation of that place, along one axis. */
  gdouble prediction_error;
  gdouble steadiness, flow_x, flow_y;
  guint64 jolts;
} PxlLearnt;

#define PXL_NOTHING_LEARNT ((PxlLearnt){ .motion = "unknown" })

typedef struct PxlLinker PxlLinker;

/* Borrows both, which several linkers may share. *@last_id is the last id that
 * was given, and PxlTrackEvents are appended to @events unless that is NULL. */
PxlLinker *pxl_linker_new (guint32 *last_id, GArray *events);
void pxl_linker_free (PxlLinker *linker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PxlLinker, pxl_linker_free)

/* Fails if memory or the ids have run out. */
gboolean pxl_linker_link (PxlLinker *linker, const PxlLinkSettings *settings,
    const PxlLinkFrame *frame, GError **error);

/* It also forgets what it has learnt. */
void pxl_linker_end_tracks (PxlLinker *linker);

/* These three are about the tracks that have an id, in the order of their
 * ids. */
guint pxl_linker_count_tracks (const PxlLinker *linker);
void pxl_linker_copy_tracks (
    const PxlLinker *linker, PxlTeam *team, PxlTrack *to);
guint64 pxl_linker_get_first_time (const PxlLinker *linker, guint index);

/* Whether no track is left, with an id or without. */
gboolean pxl_linker_is_empty (const PxlLinker *linker);

/* The earlier sightings of the tracks that got their ids in the last frame, by
 * frame and id. They are borrowed until the next frame. */
const PxlSighting *pxl_linker_get_early_sightings (
    const PxlLinker *linker, guint *n_sightings);

/* How many frames, up to the last one, have sightings that still wait for an
 * id. */
guint32 pxl_linker_count_open_frames (const PxlLinker *linker);

PxlLearnt pxl_linker_get_learnt (const PxlLinker *linker);

/* A warning if the last frames could not be linked, or else NULL. The caller
 * frees it. */
gchar *pxl_linker_make_advice (const PxlLinker *linker);

/* How many things the searches of the last frame looked at. */
guint64 pxl_linker_get_work (const PxlLinker *linker);
