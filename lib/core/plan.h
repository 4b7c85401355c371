/* A plan is the settings worked out for one frame. It is all that a back end
 * and its stages are told. */
#pragma once

#include "background.h"
#include "criterion.h"
#include "held-frame.h"
#include "settings.h"

/* The plan for smoothing and backgrounds; all zero without them. Values and
 * noise are Q8: in 1 / PXL_Q8_SCALE of a code value. */
typedef struct
{
  /* The plain path has a @filter, and a @smooth of 0. */
  guint smooth;
  const PxlFilter *filter;
  /* The share of white noise that smoothing leaves. */
  gdouble noise_left;
  PxlBackground background;
  guint tile_size, background_frames;
  /* The values that pixels can have before a background is subtracted, and
   * those of no light and of a saturated sensor. */
  gint lowest, highest, black, white;
  /* The least noise of a smoothed value. It is at least 1. */
  gint noise_floor;
  /* auto-threshold=noise, and its sigma as noise.h takes it. */
  gboolean has_noise;
  guint32 noise_sigma;
  /* How later stages read the Q8 plane. */
  PxlRule rule;
} PxlQ8Plan;

/* The plan for a model of the scene; all zero without one, and when there is
 * nothing to look at. */
typedef struct
{
  guint cell_size;
  gboolean reads_colour;
  /* As in the settings. The plan's own are those of a bit mask. */
  PxlCompare compare;
  gdouble threshold, sigma;
  guint patience;
  /* How later stages read what it has selected. */
  PxlRule rule;
} PxlObjectPlan;

typedef struct
{
  /* The frame as it came, and as the rule reads it. They differ only where YUV
   * is read as RGB, and then @frame has no pixels until its stage has run. */
  const PxlFrame *input, *frame;
  PxlRule rule;
  /* The plane of each component of @rule. */
  guint plane[3];
  /* All zero when there is nothing to look at. */
  PxlRegion region;

  PxlCompare compare;
  /* In the scale of the values. With an automatic threshold or noise,
   * @threshold is the floor. */
  gint threshold, threshold_high;
  /* One of the methods that need a histogram, or none. */
  PxlAuto automatic;
  gint64 sigma;
  guint close_radius, peak_radius;

  /* These two are FALSE also when there is nothing to look at. */
  gboolean is_q8, has_gate;
  PxlQ8Plan q8;
  PxlObjectPlan objects;
  /* How many frames a background has learnt before this one. */
  guint64 n_learnt;
  gdouble hue_min, hue_max;
  guint saturation_min;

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

  /* The stage that subtracts a background says here how that can be read. */
  PxlBackgroundSource *background;
  /* Unless it is NULL, the frame's values are to be kept, and go here. */
  PxlHeldFrame **held;
} PxlPlan;

/* @settings must pass pxl_settings_check(). With @blank the plan selects
 * nothing. The plan borrows from both @frame and @settings. */
PxlPlan pxl_plan_make (
    const PxlFrame *frame, const PxlSettings *settings, gboolean blank);

PxlCriterion pxl_plan_criterion (const PxlPlan *plan);

/* Tells the plan's engine how to read the background. A local one has a @mesh,
 * and a running one NULL. @queue is NULL on the CPU. */
void pxl_plan_offer_background (const PxlPlan *plan, const PxlMesh *mesh,
    PxlReadBackground read, gpointer state, gpointer queue);

/* Where the rule's components lie in a @frame of the plan's shape, on the
 * host. */
PxlImage pxl_plan_host_image (const PxlPlan *plan, const PxlFrame *frame);

/* The Q8 plane covers the whole frame, and its rows are whole words long. */
gsize pxl_plan_q8_row_pixels (const PxlPlan *plan);
gsize pxl_plan_q8_pixels (const PxlPlan *plan);

/* The words in the bitmap of the plan's region. */
gsize pxl_plan_bitmap_words (const PxlPlan *plan);

/* Fails if max-points is -1 and @total points are more than a list can hold. */
gboolean pxl_plan_check_total (
    const PxlPlan *plan, guint total, GError **error);
