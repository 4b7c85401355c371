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

typedef struct
{
  double x, y, angle, elongation;
  guint64 sum;
  guint32 area;
  gint32 peak;
  guint16 box_x, box_y, box_width, box_height;
  guint32 flags, track;
  double size, snr;
} PxlBlob;

#endif
