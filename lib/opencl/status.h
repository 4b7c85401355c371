/* OpenCL's statuses as GErrors that name the call. */
#pragma once

#include "core/error.h"
#include "loader.h"

/* With @error NULL, as when cleaning up, a failure is only logged. */
gboolean pxl_cl_ok (cl_int status, const gchar *call, GError **error);

/* These fail without calling where OpenCL is not usable. */
#define CL_CALL(error, call, ...)                               \
  (pxl_cl_is_usable (error)                                     \
          ? pxl_cl_ok (pxl_cl.call (__VA_ARGS__), #call, error) \
          : FALSE)

/* For the calls that return an object and take the status last. */
#define CL_MAKE(error, object, call, ...)                               \
  __extension__({                                                       \
    cl_int status_ = CL_SUCCESS;                                        \
    gboolean is_usable_ = pxl_cl_is_usable (error);                     \
    (object) = is_usable_ ? pxl_cl.call (__VA_ARGS__, &status_) : NULL; \
    is_usable_ &&pxl_cl_ok (status_, #call, error);                     \
  })

#define CL_CLEAR(object, release)      \
  G_STMT_START                         \
  {                                    \
    if (object)                        \
      CL_CALL (NULL, release, object); \
    (object) = NULL;                   \
  }                                    \
  G_STMT_END
