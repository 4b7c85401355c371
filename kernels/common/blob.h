/* What a blob adds up, for the CPU and for OpenCL. All of it is integers, so
 * the order in which a device adds the points cannot change a result. */
#ifndef PXL_BLOB_H
#define PXL_BLOB_H

#include "arguments.h"
#include "noise.h"

/* A position is y << 16 | x, so that positions sort row by row. */
#define PXL_ONE_ROW 0x10000u
#define PXL_X_OF(position) ((position) % PXL_ONE_ROW)
#define PXL_Y_OF(position) ((position) / PXL_ONE_ROW)

/* The values are those of the weight property, so they never change. */
typedef enum
{
  PXL_WEIGHT_AUTO,
  PXL_WEIGHT_VALUE,
  PXL_WEIGHT_EXCESS,
} PxlWeight;

#define PXL_ELONGATION_UNIT 1000000u
#define PXL_FILL_UNIT 1000000000u

/* How a list's points are joined and weighted, and which blobs are kept. */
typedef struct
{
  /* In units of 1 / PXL_ELONGATION_UNIT, below 1 << 38; 0 is no limit. */
  guint64 max_elongation;
  /* In units of 1 / PXL_FILL_UNIT. */
  guint32 min_fill;
  guint32 min_area, max_area;
  /* The most blobs that are stored. */
  guint32 cap;
  guint32 frame_width, frame_height;
  /* The PxlCompare that selected the points. The list has its threshold. */
  guint32 compare;
  gint32 threshold_high;
  /* What is known of the list's values. With noise, @sigma is as in noise.h. */
  guint32 is_q8, has_background, has_noise, sigma;
  /* Some points may fail their test, since they lie in gaps that were closed. */
  guint32 has_gaps;
  guint32 weight;
  /* Blobs are cut apart between peaks that stand more than @split_depth above
   * their saddle. A depth of -1 follows the peak's noise or excess. */
  guint32 split;
  gint32 split_depth;
  /* Such a depth is then more by so many times the noise, and at least so many
   * 256ths of the peak. */
  guint32 split_extra_noise, split_share;
  /* 1 if pixels that touch at a corner are joined, else 0. */
  guint32 diagonal;
} PxlBlobRules;

/* Measures a value by how far it lies below @low, or else above @high. One
 * between them, as in a gap that was closed, measures 0. */
typedef struct
{
  gint32 low, high;
} PxlMeasure;

typedef struct
{
  /* What a blob's sum adds up, and what its peak has most of. */
  PxlMeasure strength;
  /* What weights a blob's centre and shape. */
  PxlMeasure weight;
  /* How far a point passes a threshold that all points share. */
  PxlMeasure excess;
  /* The weight is instead how far a point passes its own threshold, which
   * follows from its noise, @sigma and the floor @threshold. */
  guint32 weighs_by_noise, sigma;
  gint32 threshold;
} PxlMeasures;

PXL_INLINE guint32
pxl_measure (PxlMeasure measure, gint32 value)
{
  return value < measure.low
      ? (guint32) measure.low - (guint32) value
      : (guint32) PXL_MAX (value, measure.high) - (guint32) measure.high;
}

PXL_INLINE PxlMeasures
pxl_measures_for (const PxlBlobRules *rules, gint32 threshold)
{
  PxlMeasure magnitude = { 0, 0 }, excess = { threshold, threshold };
  guint32 is_dark = rules->compare == PXL_COMPARE_BELOW && threshold > 0 &&
      !rules->has_background;
  guint32 by_excess = rules->weight == PXL_WEIGHT_AUTO
      ? is_dark || rules->is_q8
      : rules->weight == PXL_WEIGHT_EXCESS;
  gint32 farthest = rules->is_q8 ? PXL_BEYOND_VALUES : 65535;
  PxlMeasures measures;

  if (rules->compare == PXL_COMPARE_ABOVE)
    excess.low = PXL_MIN (threshold, -farthest);
  if (rules->compare == PXL_COMPARE_BELOW)
    excess.high = PXL_MAX (threshold, farthest);
  if (rules->compare == PXL_COMPARE_INSIDE)
    excess = magnitude;
  if (rules->compare == PXL_COMPARE_OUTSIDE)
    excess.high = rules->threshold_high;
  measures.strength = is_dark ? excess : magnitude;
  measures.weight = by_excess ? excess : magnitude;
  measures.excess = excess;
  measures.weighs_by_noise =
      by_excess && rules->has_noise && rules->compare != PXL_COMPARE_INSIDE;
  measures.sigma = rules->sigma;
  measures.threshold = threshold;
  return measures;
}

/* @noise is only read if the weight depends on it. */
PXL_INLINE guint32
pxl_weight (const PxlMeasures *measures, gint32 value, guint32 noise)
{
  if (measures->weighs_by_noise)
    return (guint32) PXL_MAX (pxl_distance (value, 0) -
            pxl_noise_threshold (measures->sigma, measures->threshold, noise),
        0);
  return pxl_measure (measures->weight, value);
}

/* Whether a peak with @value and @noise is a blob of its own, when its highest
 * way to a stronger peak leads over a point of @saddle_value. */
PXL_INLINE guint32
pxl_peak_stands (const PxlBlobRules *rules, const PxlMeasures *measures,
    gint32 value, guint32 noise, gint32 saddle_value)
{
  guint32 height = pxl_measure (measures->strength, value) -
      pxl_measure (measures->strength, saddle_value);

  if (rules->split_depth >= 0)
    return height > (guint32) rules->split_depth;
  return height >
      (pxl_measure (measures->strength, value) >> 8) * rules->split_share &&
      height > (rules->has_noise ? noise * (1 + rules->split_extra_noise)
                                 : pxl_measure (measures->excess, value) / 10);
}

/* The number high * 2^32 + low. A second moment can need 92 bits. The two
 * halves are added separately, with no carry between them: see
 * pxl_run_moments() for why @low has room. */
typedef struct
{
  gint64 low, high;
} PxlWide;

/* @number as a PxlWide whose low half is within 0..2^32 - 1. */
PXL_INLINE PxlWide
pxl_wide (gint64 number)
{
  PxlWide wide = { number & 0xffffffff, number >> 32 };

  return wide;
}

/* The same number in that form, of which each number has only one. */
PXL_INLINE PxlWide
pxl_wide_carry (PxlWide number)
{
  PxlWide wide = pxl_wide (number.low);

  wide.high += number.high;
  return wide;
}

/* @step is a distance in pixels. */
PXL_INLINE PxlWide
pxl_wide_product (gint64 number, gint64 step)
{
  PxlWide wide = { (number & 0xffffffff) * step, (number >> 32) * step };

  return pxl_wide_carry (wide);
}

/* The sums of weight * dx, * dy, * dx * dx and so on, where dx and dy count
 * from the blob's first pixel. */
enum
{
  PXL_MOMENT_X,
  PXL_MOMENT_XX,
  PXL_MOMENT_Y,
  PXL_MOMENT_XY,
  PXL_MOMENT_YY,
  PXL_N_MOMENTS,
};

/* The CPU adds a short run to the fields up to @peak_strength as three vectors.
 * That sets the order of the fields. */
typedef struct
{
  guint64 sum;
  /* If this is 0, the moments give each point a weight of 1 instead. */
  guint64 weight;
  /* The halves of each moment's PxlWide. */
  gint64 lows[PXL_N_MOMENTS];
  guint32 area;
  /* The position of the first pixel, row by row. */
  guint32 first;
  /* These four only ever grow: the complement of the first column, the column
   * after the last, the last row, and the strength of the strongest point. */
  guint32 not_left, right, last_row, peak_strength;
  /* That point, ties to the earlier one: on a device its index in the list
   * while points are being added, and afterwards its noise, or 0, and value. */
  union
  {
    guint32 peak_index, peak_noise;
  };
  gint32 peak;
  gint64 highs[PXL_N_MOMENTS];
} PxlBlobSums;

PXL_INLINE PxlWide
pxl_moment (const PxlBlobSums *blob, guint32 moment)
{
  PxlWide wide = { blob->lows[moment], blob->highs[moment] };

  return wide;
}

/* A run is neighbouring points of one row. One that is longer than this is
 * added in pieces, which keeps the sums below within 63 bits. */
#define PXL_MAX_RUN 1024u

/* The sums of weight, weight * i and weight * i * i over a run, where i
 * counts its points from 0. */
typedef struct
{
  guint64 w, wi, wii;
} PxlRunSums;

PXL_INLINE void
pxl_run_add_point (PxlRunSums *run, guint64 i, guint64 weight)
{

  run->w += weight;
  run->wi += weight * i;
  run->wii += weight * i * i;
}

/* What the run that starts at @position adds to the moments of the blob whose
 * first pixel is at @first.
 *
 * The terms of a light run near the first pixel have no high halves, which
 * saves half of a spot's atomics. Such a term is below 2^43, and at most 2^16
 * runs are that near. Any other puts at most 33 bits into the low half, at most
 * 2^28 times. */
PXL_INLINE void
pxl_run_moments (const PxlRunSums *run, guint32 position, guint32 first,
    PxlWide terms[PXL_N_MOMENTS])
{
  gint64 dx = (gint64) PXL_X_OF (position) - (gint64) PXL_X_OF (first);
  gint64 dy = (gint64) PXL_Y_OF (position) - (gint64) PXL_Y_OF (first);
  gint64 wx = (gint64) run->wi + (gint64) run->w * dx;
  gint64 wy = (gint64) run->w * dy;
  PxlWide own = pxl_wide ((gint64) run->wii);

  if (((guint64) (dx + 128) | (guint64) dy | run->w >> 14) < 256) {
    terms[PXL_MOMENT_X] = (PxlWide){ wx, 0 };
    terms[PXL_MOMENT_Y] = (PxlWide){ wy, 0 };
    terms[PXL_MOMENT_XX] =
        (PxlWide){ (gint64) run->wii + ((gint64) run->wi + wx) * dx, 0 };
    terms[PXL_MOMENT_XY] = (PxlWide){ wx * dy, 0 };
    terms[PXL_MOMENT_YY] = (PxlWide){ wy * dy, 0 };
    return;
  }
  terms[PXL_MOMENT_X] = pxl_wide (wx);
  terms[PXL_MOMENT_Y] = pxl_wide (wy);
  terms[PXL_MOMENT_XX] = pxl_wide_product ((gint64) run->wi + wx, dx);
  terms[PXL_MOMENT_XX].low += own.low;
  terms[PXL_MOMENT_XX].high += own.high;
  terms[PXL_MOMENT_XY] = pxl_wide_product (wx, dy);
  terms[PXL_MOMENT_YY] = pxl_wide_product (wy, dy);
}

/* How many work-items share the search for one blob's place in the order. */
#define PXL_ITEMS_PER_BLOB 16u

/* On a device these fields of a PxlBlobSums are added up in an array of their
 * own. Sorting reads them for every pair of blobs, and there they lie close
 * enough together to stay in the cache. */
typedef struct
{
  guint64 sum;
  guint32 first, area;
} PxlSortKey;

/* The start of the kernels' output. The list's own header comes to the host with
 * it, which saves a read. */
typedef struct
{
  PxlHeader blobs, points;
} PxlBlobHeader;

/* The first argument of the blob kernels. */
typedef struct
{
  PxlBlobRules rules;
  /* How many points the list has room for, and where in its buffer. */
  guint32 list_capacity, points_offset_bytes, noise_offset_bytes;
  /* The same for the blobs in the output. */
  guint32 output_capacity, output_offset_bytes;
  /* The most blobs that such a list can hold, and the words in a row. */
  guint32 max_slots, row_words;
  /* Where the arrays of work.cl lie in the working buffer. */
  guint32 sums_offset_bytes, ranks_offset_bytes, words_offset_bytes;
  guint32 bits_offset_bytes, parents_offset_bytes, slots_offset_bytes;
  guint32 keys_offset_bytes, links_offset_bytes, owners_offset_bytes;
  /* For measure_runs: this launch is for the blobs whose weight is 0. */
  guint32 weightless_only;
  /* pick_blobs sorts and finishes the blobs itself if there are no more. */
  guint32 max_finished;
} PxlBlobParams;

#endif
