#include "driver.h"

#include <dlfcn.h>

#include "core/error.h"

#define DRIVER "libcuda.so.1"
#define POINTER_ATTRIBUTE_DEVICE_ORDINAL 9

PxlCudaFunctions pxl_cuda;

/* Returns NULL, or why there is no driver. Whoever made the array has started
 * it. */
static gpointer
open_driver (gpointer unused)
{
  gpointer driver = dlopen (DRIVER, RTLD_NOW | RTLD_LOCAL);

  if (!driver)
    return g_strdup (dlerror ());
#define LOOK_UP(name, ...)                      \
  if (!(pxl_cuda.name = dlsym (driver, #name))) \
    return DRIVER " lacks " #name;
  PXL_CUDA_FUNCTIONS (LOOK_UP)
  return NULL;
}

static gboolean
check (gint status, GError **error)
{
  return status == 0 ||
      PXL_FAIL (error, PXL_ERROR_DEVICE,
          "CUDA failed with status %d on an image that is said to be on a GPU. "
          "Check that the array is still valid, or copy it to the host first.",
          status);
}

gboolean
pxl_cuda_find_device (gconstpointer data, gint *device, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const gchar *trouble = g_once (&once, open_driver, NULL);

  if (trouble)
    return PXL_FAIL (error, PXL_ERROR_NOT_FOUND,
        "The image is on a GPU, but CUDA's driver cannot be used (%s). "
        "Update it, or copy the image to the host first.",
        trouble);
  return check (
      pxl_cuda.cuPointerGetAttribute (device, POINTER_ATTRIBUTE_DEVICE_ORDINAL,
          (PxlCudaAddress) (guintptr) data),
      error);
}

/* PyTorch, CuPy and JAX all work in a device's primary context. */
gboolean
pxl_cuda_copy (gpointer to, gconstpointer from, gsize bytes, gpointer stream,
    GError **error)
{
  gpointer context;
  gint device;
  gboolean ok;

  if (!pxl_cuda_find_device (from, &device, error) ||
      !check (pxl_cuda.cuDevicePrimaryCtxRetain (&context, device), error))
    return FALSE;
  if ((ok = check (pxl_cuda.cuCtxPushCurrent_v2 (context), error))) {
    ok = check (pxl_cuda.cuMemcpyAsync ((PxlCudaAddress) (guintptr) to,
                    (PxlCudaAddress) (guintptr) from, bytes, stream),
             error) &&
        check (pxl_cuda.cuStreamSynchronize (stream), error);
    pxl_cuda.cuCtxPopCurrent_v2 (&context);
  }
  pxl_cuda.cuDevicePrimaryCtxRelease_v2 (device);
  return ok;
}
