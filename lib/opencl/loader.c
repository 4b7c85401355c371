#define _GNU_SOURCE
#include "loader.h"

#include <dlfcn.h>

#include "core/error.h"
#include "core/fork.h"

#define LOADER "libOpenCL.so.1"

PxlClFunctions pxl_cl;

/* Returns NULL, or why there is no loader. An OpenCL that the process has
 * already comes first, as it would for a library that links it. That is how
 * Oclgrind takes the calls over, and an application's own context belongs to
 * it. */
static gpointer
open_loader (gpointer unused)
{
  gpointer loader = RTLD_DEFAULT;

  if (!dlsym (loader, "clGetPlatformIDs") &&
      !(loader = dlopen (LOADER, RTLD_NOW | RTLD_LOCAL)))
    return g_strdup (dlerror ());
#define LOOK_UP(name)                         \
  if (!(pxl_cl.name = dlsym (loader, #name))) \
    return LOADER " lacks " #name;
  PXL_CL_FUNCTIONS (LOOK_UP)
  pxl_cl.clCreateBufferWithProperties =
      dlsym (loader, "clCreateBufferWithProperties");
  return NULL;
}

gboolean
pxl_cl_is_usable (GError **error)
{
  static PxlForkGuard guard;
  static GOnce once = G_ONCE_INIT;
  const gchar *trouble = g_once (&once, open_loader, NULL);

  if (trouble)
    return PXL_FAIL (error, PXL_ERROR_NOT_FOUND,
        "No OpenCL loader was found (%s). Install ocl-icd and your GPU's OpenCL driver, or set backend=cpu.",
        trouble);
  return pxl_fork_guard_allows (&guard) ||
      PXL_FAIL (error, PXL_ERROR_DEVICE,
          "OpenCL does not work in a process that was forked after its parent had used it. "
          "Start workers afresh (Python's multiprocessing calls that \"spawn\"), or set backend=cpu.");
}
