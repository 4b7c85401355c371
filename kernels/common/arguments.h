/* The structs that the host and the kernels pass to each other. */
#ifndef PXL_ARGUMENTS_H
#define PXL_ARGUMENTS_H

#include "filter.h"

/* A kernel that must see all of its input, such as a whole histogram, runs as
 * one work-group of at most this many items. */
#define PXL_SINGLE_GROUP_SIZE 256
#ifdef __OPENCL_VERSION__
#define SINGLE_GROUP_SIZE \
  (GROUP_SIZE < PXL_SINGLE_GROUP_SIZE ? GROUP_SIZE : PXL_SINGLE_GROUP_SIZE)
#endif

/* The bitmap is cut into at most this many chunks, one for each work-group. */
#define PXL_MAX_CHUNKS 2048
#define PXL_RECIPROCAL_BITS 40
/* See strip.cl. */
#define PXL_STRIP_ROWS 8u

/* A PxlImage as offsets into one OpenCL buffer. */
typedef struct
{
  guint32 offset_bytes[3];
  guint32 stride_bytes[3];
} PxlBufferImage;

/* The first argument of every kernel. It holds the numbers of a frame, so
 * that changing one never rebuilds a program. A stage with many numbers of its
 * own passes those in a second struct. */
typedef struct
{
  /* In units of 1 / PXL_SIGMA_UNIT. */
  gint64 sigma;
  /* Multiplying a word's index by this and shifting by PXL_RECIPROCAL_BITS
   * gives its row exactly, and is cheaper than dividing. */
  guint64 row_reciprocal;
  PxlBufferImage frame, reference;
  PxlRegion region;
  /* As in PxlLayout. */
  guint32 shift, max;
  /* The words in the whole bitmap, and in each chunk of it. */
  guint32 n_words, chunk_words;
  guint32 compare, automatic, peak_radius;
  /* With @automatic, @threshold is the floor. */
  gint32 threshold, threshold_high;
  /* The list has room for @capacity <= @cap points, which start
   * @points_offset_bytes into its buffer. */
  guint32 cap, capacity, points_offset_bytes;
  /* The bitmap was thinned to the strongest points, so it lacks the total. */
  guint32 strongest;
  /* As in PxlPass. */
  guint32 is_second_pass;
  /* For ordered.cl: it differs from that of the launch before. */
  guint32 stamp;

  /* The distance between the Q8 plane's rows. */
  guint32 q8_row_pixels;
  /* These are 0 without auto-threshold=noise: its sigma, how many samples into
   * the Q8 plane's buffer the noise starts, and where it does in the
   * list's. */
  guint32 noise_sigma, noise_plane_offset, list_noise_offset_bytes;
} PxlKernelParams;

/* The start of a list's buffer. Users' kernels rely on the first two fields. */
typedef struct
{
  guint32 total, stored;
  gint32 threshold;
  /* Only for a list of blobs: its items are sorted PxlBlobs, where
   * otherwise they are PxlBlobSums in any order. */
  guint32 is_finished;
} PxlHeader;

/* A list's items start no earlier than this, and all before that is fetched with
 * its header. */
#define PXL_HEADER_ROOM_BYTES 32u

/* What the kernels of a frame hand on to each other. It is one buffer, because
 * every buffer argument adds to the time of a launch. */
typedef struct
{
  /* For ordered.cl: each slab's selected pixels, with the launch's stamp. They
   * come first, so that they are aligned for vector loads. */
  guint32 published[PXL_MAX_CHUNKS];
  /* The points appended in the low half, and in the high half the groups that
   * have done so. It is 0 between frames. */
  guint64 counter;
  gint32 threshold;
  guint32 total_before_cut_off;
  PxlCutOff cut_off;
  /* The fields of PxlExposure, which the next frame starts from. */
  guint32 gain, exposure_excess;
  /* For each chunk: its selected pixels, and those exactly at the cut-off. */
  guint32 counts[PXL_MAX_CHUNKS], ties[PXL_MAX_CHUNKS];
  /* For the plain path. Only the host writes it. */
  PxlFilter filter;
} PxlState;

#endif
