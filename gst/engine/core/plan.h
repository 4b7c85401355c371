/* A plan is the settings worked out for one frame. It is all that a back end
 * and its stages are told. */
#pragma once

#include "settings.h"

typedef struct
{
  const PxlFrame *frame;
  PxlRule rule;
  /* The plane of each component of @rule. */
  guint plane[3];
  /* All zero when there is nothing to look at. */
  PxlRegion region;

  PxlCompare compare;
  /* With @automatic, @threshold is the floor. */
  gint threshold, threshold_high;
  PxlAuto automatic;
  gint64 sigma;
  guint peak_radius;

  /* The most points to store. It is at most the region's pixels. */
  guint cap;
  /* The cap as it would be without a region. Lists are sized by this, so that
   * moving the region allocates nothing. */
  guint frame_cap;
  /* max-points is -1, so that passing the cap is an error and no overflow. */
  gboolean uncapped;
  /* Where the cap cannot be passed, strongest has become ordered. */
  PxlMethod method;

  /* With a difference, the reference is this or else the previous frame. */
  GBytes *fixed_reference;
  /* The next frame will have this one as its reference. */
  gboolean keep_frame;
  GBytes *mask;
  guint n_threads;
} PxlPlan;

/* Whether @settings make sense for @format. The error names the properties. */
gboolean pxl_settings_check (
    const PxlSettings *settings, const PxlFormat *format, GError **error);

/* The region of interest within frames of @shape; all zero if it lies
 * outside. */
PxlRegion pxl_settings_region (
    const PxlSettings *settings, const PxlShape *shape);

/* @settings must pass pxl_settings_check(). With @blank the plan selects
 * nothing. The plan borrows from both @frame and @settings. */
PxlPlan pxl_plan_make (
    const PxlFrame *frame, const PxlSettings *settings, gboolean blank);

/* The words in the bitmap of the plan's region. */
gsize pxl_plan_bitmap_words (const PxlPlan *plan);

/* Fails if max-points is -1 and @total points are more than a list can hold. */
gboolean pxl_plan_check_total (
    const PxlPlan *plan, guint total, GError **error);
