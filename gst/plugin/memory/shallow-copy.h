/* Makes a shared buffer writable, so that a meta can be added, without copying
 * its pixels and without harming the pool that it came from. */
#pragma once

#include <gst/gst.h>

/* A writable buffer that shares @buffer's memory. It keeps @buffer out of its
 * pool until that memory is free to be used again. */
GstBuffer *pxl_shallow_copy (GstBuffer *buffer);
