/* The public library of gst-pixellist: read the points and blobs that the
 * elements attach to buffers, or find them in frames of your own. Needs neither
 * OpenCL's headers nor its library.
 * For kernels of your own, also include <gst/pixellist/pixellist-opencl.h>. */
#ifndef GST_PIXEL_LIST_H
#define GST_PIXEL_LIST_H

#include <gst/pixellist/pixellist-finder.h>
#include <gst/pixellist/pixellist-meta.h>
#include <gst/pixellist/pixellist-result.h>

#endif
