/* What to select, and how to make blobs, tracks and lines of it. The enum values
 * are those of the elements' properties, so they never change. */
#pragma once

#include "blob.h"
#include "filter.h"
#include "frame.h"
#include "bins.h"

#define PXL_MAX_POINTS (1 << 28)
#define PXL_MAX_BLOBS (1 << 24)
#define PXL_MAX_PEAK_RADIUS 255
#define PXL_MAX_SIGMA 1000
#define PXL_MAX_THREADS 64
#define PXL_MIN_TILE_SIZE 16
#define PXL_MAX_TILE_SIZE 256
#define PXL_MAX_BACKGROUND_FRAMES 65536
#define PXL_MAX_NOISE_FLOOR 65535
#define PXL_MIN_SPOT_SIZE 1.5
#define PXL_MAX_SPOT_SIZE 128
#define PXL_MAX_OBJECT_SIZE 512
#define PXL_MAX_CLOSE_RADIUS 64
/* For detect=objects. A cell takes about a hundred bytes. */
#define PXL_MAX_CELLS (1u << 24)
/* The smallest object is about so many cells wide. */
#define PXL_CELLS_PER_OBJECT 8.125
#define PXL_MAX_APERTURE 256
/* In a frame that is smoothed or has a background. Its Q8 plane and noise
 * then stay within 32-bit offsets. */
#define PXL_MAX_Q8_PIXELS (1u << 28)

typedef enum
{
  PXL_CHANNEL_MAX,
  PXL_CHANNEL_MIN,
  PXL_CHANNEL_LUMA,
  PXL_CHANNEL_RED,
  PXL_CHANNEL_GREEN,
  PXL_CHANNEL_BLUE,
  PXL_CHANNEL_ALPHA,
  PXL_CHANNEL_RED_EXCESS,
  PXL_CHANNEL_GREEN_EXCESS,
  PXL_CHANNEL_BLUE_EXCESS,
} PxlChannel;

typedef enum
{
  PXL_METHOD_APPEND,
  PXL_METHOD_ORDERED,
  PXL_METHOD_STRONGEST,
} PxlMethod;

typedef enum
{
  PXL_REFERENCE_NONE,
  PXL_REFERENCE_PREVIOUS,
  PXL_REFERENCE_FIXED,
} PxlReference;

typedef enum
{
  PXL_BACKGROUND_NONE,
  PXL_BACKGROUND_LOCAL,
  PXL_BACKGROUND_RUNNING,
} PxlBackground;

typedef enum
{
  PXL_DETECT_PIXELS,
  PXL_DETECT_SPOTS,
  PXL_DETECT_OBJECTS,
} PxlDetect;

typedef struct
{
  PxlDetect detect;
  /* 0 if it is to be measured. */
  gdouble spot_size;
  /* The user has left these to the size of the spots: see spots/choices.h. */
  gboolean size_sets_filter, size_sets_tiles;
  /* 0 if it is to follow the frame's size. */
  gdouble object_size;
  gboolean size_sets_closing;
  /* A model of the scene selects the pixels, perhaps by their
 * colour. Then @threshold is negative unless it is given, and
   * @background_frames 0. See objects/choices.h. */
  gboolean models_scene, models_colour;

  /* In the frame's own units. */
  gdouble threshold, threshold_high;
  PxlCompare compare;
  PxlChannel channel;
  /* 0 counts, -1 stores all. */
  gint max_points;
  PxlMethod method;
  PxlReference reference;
  PxlDifference difference;
  guint roi_x, roi_y, roi_width, roi_height;
  PxlAuto auto_threshold;
  gdouble sigma;
  gdouble auto_threshold_floor;
  guint close_radius, peak_radius;
  guint smooth;
  /* Borrowed. Unless it is NULL, it stands in for @smooth, and the values take
   * the plain path. A frame of Q8 values needs it. */
  const PxlFilter *filter;
  PxlBackground background;
  guint tile_size, background_frames;
  gdouble noise_floor;
  gdouble hue_min, hue_max;
  guint saturation_min;
  /* 0 lets the engine choose. */
  guint n_threads;
  /* The result is to have a copy of a local background. That takes a wait for
   * the device, so only those ask for it who read it. */
  gboolean holds_background;
  /* The frame's values are to be kept until its blobs have been measured. */
  gboolean holds_frame;

  /* Each is NULL, or made for the shape that is read. See pxl_frame_packed() and
   * pxl_shape_mask_row_words(). */
  GBytes *fixed_reference;
  GBytes *mask;
} PxlSettings;

typedef enum
{
  PXL_FIT_NONE,
  PXL_FIT_GAUSSIAN,
  PXL_FIT_CROWDED,
} PxlFitKind;

/* For each number, 0 is unset. */
typedef struct
{
  PxlFitKind fit;
  gdouble aperture, gain, saturation;
} PxlMeasureSettings;

/* Whether the blobs are measured on the frame's own pixels. */
static inline gboolean
pxl_measure_settings_need_frame (const PxlMeasureSettings *settings)
{
  return settings->fit || settings->aperture > 0 || settings->saturation > 0;
}

typedef struct
{
  PxlWeight weight;
  gint connectivity;
  gboolean split;
  /* In code values; 0 follows each peak's noise or excess. */
  gdouble split_depth;
  /* No option sets these two. They are as in PxlBlobRules. */
  guint split_extra_noise, split_share;
  /* For each of these four, 0 is no limit. */
  guint min_area, max_area;
  gdouble max_elongation, min_fill;
  /* 0 counts, -1 stores all. */
  gint max_blobs;
} PxlBlobSettings;

typedef enum
{
  PXL_MOTION_VELOCITY,
  PXL_MOTION_NONE,
  PXL_MOTION_AUTO,
} PxlMotion;

typedef struct
{
  /* 0 has it learnt. */
  gdouble max_distance;
  guint max_missed, min_hits;
  PxlMotion motion;
  /* A gap longer than @max_missed then ends the tracks even if it seems to be a
   * stall. */
  gboolean max_missed_is_given;
} PxlLinkSettings;

typedef enum
{
  PXL_AXIS_COLUMNS,
  PXL_AXIS_ROWS,
} PxlLineAxis;

typedef enum
{
  PXL_SELECT_PEAK,
  PXL_SELECT_SUM,
  PXL_SELECT_FIRST,
  PXL_SELECT_LAST,
} PxlLineSelect;

typedef struct
{
  PxlLineAxis axis;
  PxlLineSelect select;
} PxlLineSettings;

/* For settings that own their two pictures. */
void pxl_settings_clear (PxlSettings *settings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PxlSettings, pxl_settings_clear)

gboolean pxl_format_has_channel (const PxlFormat *format, PxlChannel channel);

/* The same, with an error that names the cure. */
gboolean pxl_format_check_channel (
    const PxlFormat *format, PxlChannel channel, GError **error);

/* The side of the model's cells, once the size of the objects is known. */
guint pxl_settings_get_cell_size (const PxlSettings *settings);

/* The one that @settings smooth with. */
PxlFilter pxl_settings_get_filter (const PxlSettings *settings);

/* The lower threshold or, with an automatic one, its floor, and the upper one.
 * Values that are whole multiples of 1 / @scale pass these whole numbers just
 * when they pass the real ones. A threshold beyond all values stays beyond
 * them. */
gint pxl_settings_low_threshold (const PxlSettings *settings, gint scale);
gint pxl_settings_high_threshold (const PxlSettings *settings, gint scale);

/* Whether values are in 1 / PXL_Q8_SCALE of a code value. */
static inline gboolean
pxl_settings_are_q8 (const PxlSettings *settings)
{
  return !settings->models_scene &&
      (settings->smooth > 0 || settings->filter ||
          settings->background != PXL_BACKGROUND_NONE);
}

static inline gboolean
pxl_settings_have_gate (const PxlSettings *settings)
{
  return settings->hue_min > 0 || settings->hue_max < 360 ||
      settings->saturation_min > 0;
}

static inline gboolean
pxl_settings_need_chroma (const PxlSettings *settings)
{
  return pxl_settings_have_gate (settings) || settings->models_colour;
}

/* Whether a background is learnt from frame to frame. */
static inline gboolean
pxl_settings_have_history (const PxlSettings *settings)
{
  return settings->background == PXL_BACKGROUND_RUNNING ||
      settings->models_scene;
}

static inline gboolean
pxl_settings_measure_spot_size (const PxlSettings *settings)
{
  return settings->detect == PXL_DETECT_SPOTS && settings->spot_size == 0;
}

/* Whether a frame's points depend on the pixels of earlier ones. */
static inline gboolean
pxl_settings_have_memory (const PxlSettings *settings)
{
  return settings->reference == PXL_REFERENCE_PREVIOUS ||
      pxl_settings_have_history (settings);
}

/* Whether frames with that @yuv are read as RGB, in pxl_shape_as_rgb(). */
static inline gboolean
pxl_settings_convert_to_rgb (const PxlSettings *settings, const PxlYuv *yuv)
{
  return pxl_settings_have_gate (settings) && pxl_yuv_is_set (yuv);
}

gboolean pxl_settings_check_spot_size (
    const PxlSettings *settings, GError **error);

/* Whether @settings make sense for frames of @shape and @yuv. The error names
 * the properties. */
gboolean pxl_settings_check (const PxlSettings *settings, const PxlShape *shape,
    const PxlYuv *yuv, GError **error);

/* How many pixels of such frames the region and the mask keep. */
guint pxl_settings_count_unmasked (
    const PxlSettings *settings, const PxlShape *shape);

/* The region of interest within frames of @shape; all zero if it lies
 * outside. */
PxlRegion pxl_settings_region (
    const PxlSettings *settings, const PxlShape *shape);
