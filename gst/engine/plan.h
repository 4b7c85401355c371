/* Settings resolved against one frame: all that a back end is told. */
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

  /* At most the region's pixels. */
  guint cap;
  /* The same for the whole frame: sizes memory that a new region should keep.
   */
  guint frame_cap;
  /* The cap stands for "all of them". */
  gboolean uncapped;
  /* Never strongest where the cap cannot bite. */
  PxlMethod method;

  /* With a difference, the reference is this or else the frame last kept. */
  GBytes *fixed_reference;
  gboolean keep_frame;
  GBytes *mask;
  guint n_threads;
} PxlPlan;

/* Whether @settings make sense for @format. The error names the properties. */
gboolean pxl_settings_check (
    const PxlSettings *settings, const PxlFormat *format, GError **error);

/* The region of interest within frames of @shape; all zero if it lies outside. */
PxlRegion pxl_settings_region (
    const PxlSettings *settings, const PxlShape *shape);

/* @settings must pass pxl_settings_check(). With @blank the plan selects
 * nothing. The plan borrows from both @frame and @settings. */
PxlPlan pxl_plan_make (
    const PxlFrame *frame, const PxlSettings *settings, gboolean blank);

gsize pxl_plan_words (const PxlPlan *plan);

/* Fails for a list that should hold all of more points than the limit. */
gboolean pxl_plan_check_total (
    const PxlPlan *plan, guint total, GError **error);
