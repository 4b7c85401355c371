/* The library's errors. Its users turn them into GStreamer's, or into Python's
 * exceptions, by their codes. */
#pragma once

#include <glib.h>

#define PXL_ERROR g_quark_from_static_string ("pxl-error")

typedef enum
{
  /* The frame is not what it claims to be, or is past a limit. */
  PXL_ERROR_FRAME,
  PXL_ERROR_SETTINGS,
  PXL_ERROR_NOT_FOUND,
  PXL_ERROR_MEMORY,
  /* A frame or list is larger than the device takes. The device still works. */
  PXL_ERROR_TOO_LARGE,
  /* A program does not build for the device. Others may. */
  PXL_ERROR_BUILD,
  PXL_ERROR_DEVICE,
  /* No option has this name, or its step is switched off. */
  PXL_ERROR_OPTION_NAME,
  PXL_ERROR_OPTION_TYPE,
  /* A value is outside its option's range, or not one of its choices. */
  PXL_ERROR_OPTION_VALUE,
} PxlError;

/* Sets @error, and evaluates to FALSE. */
#define PXL_FAIL(error, code, ...) \
  (g_set_error (error, PXL_ERROR, code, __VA_ARGS__), FALSE)
