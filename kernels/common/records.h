/* A point and a blob as they lie in a list, on the host and on a device. Users'
 * programs and kernels read these very bytes, so the layouts never change.
 * docs/formats.md says what the fields mean. */
#ifndef PXL_RECORDS_H
#define PXL_RECORDS_H

#include "types.h"

typedef struct
{
  guint16 x, y;
  gint32 value;
} PxlPoint;

#define PXL_BLOB_TOUCHES_EDGE 1u
#define PXL_BLOB_LIST_OVERFLOWED 2u
#define PXL_BLOB_SATURATED 4u
#define PXL_BLOB_MASKED 8u
#define PXL_BLOB_BLENDED 16u
#define PXL_BLOB_FIT_FAILED 32u
#define PXL_BLOB_APERTURE_CUT 64u

typedef struct
{
  double x, y, angle, elongation;
  /* Only the blobs of an image of real numbers have the real ones. */
  union
  {
    guint64 sum;
    double real_sum;
  };
  guint32 area;
  union
  {
    gint32 peak;
    float real_peak;
  };
  guint16 box_x, box_y, box_width, box_height;
  guint32 flags, track;
  double size, snr;
} PxlBlob;

#endif
