/* The rules of docs/tracks.md, written as plainly as possible: every distance
 * is worked out and every pair is sorted. It shares no code with the
 * product. */
#pragma once

#include "tracks/track.h"

#define NAIVE_MAX_HITS 8

typedef struct
{
  gdouble at[2], velocity[2], step[2], acceleration[2], scatter, trust;
  guint interval;
} NaiveMotion;

typedef struct
{
  /* Of the believed sightings. */
  NaiveMotion motion;
  /* The last sighting, and if it is doubted its time since the one before. */
  gdouble at[2];
  guint doubted;
  guint id, age, missed, hits;
  gint blob;
  /* Until it has an id: the frame and the place of each sighting. */
  struct
  {
    guint frame;
    gdouble x, y;
  } early[NAIVE_MAX_HITS];
} NaiveTrack;

typedef struct
{
  gdouble max_distance;
  guint max_missed, min_hits;
  gboolean moves;

  guint last_id, n_frames;
  /* NaiveTracks, oldest first. The caller makes and frees it. */
  GArray *tracks;
  /* In the last frame. */
  guint n_appeared, n_lost, n_merged;
} NaiveTracker;

/* Sets the track of each blob. */
void naive_track (
    NaiveTracker *tracker, PxlBlob *blobs, guint n, guint n_steps);

gdouble naive_expected (const NaiveTrack *track, guint axis);
gdouble naive_velocity (const NaiveTrack *track, guint axis);
