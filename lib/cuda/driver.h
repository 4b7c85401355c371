/* The little of CUDA's driver that reading another library's arrays needs. It is
 * opened at run time, and declared here, so building needs nothing of CUDA. */
#pragma once

#include <glib.h>

typedef guint64 PxlCudaAddress;

/* CUmemAllocationProp and CUmemAccessDesc. */
typedef struct
{
  gint type, handle_types, location_type, device;
  gpointer unused[2];
} PxlCudaAllocation;

typedef struct
{
  gint location_type, device, flags;
} PxlCudaAccess;

/* clang-format off */
#define PXL_CUDA_FUNCTIONS(EACH) \
  EACH (cuCtxPopCurrent_v2, gpointer *) \
  EACH (cuCtxPushCurrent_v2, gpointer) \
  EACH (cuDeviceGetUuid, guint8 *, gint) \
  EACH (cuDevicePrimaryCtxRelease_v2, gint) \
  EACH (cuDevicePrimaryCtxRetain, gpointer *, gint) \
  EACH (cuMemAddressFree, PxlCudaAddress, gsize) \
  EACH (cuMemAddressReserve, PxlCudaAddress *, gsize, gsize, PxlCudaAddress, guint64) \
  EACH (cuMemCreate, guint64 *, gsize, const PxlCudaAllocation *, guint64) \
  EACH (cuMemExportToShareableHandle, gint *, guint64, gint, guint64) \
  EACH (cuMemGetAllocationGranularity, gsize *, const PxlCudaAllocation *, gint) \
  EACH (cuMemMap, PxlCudaAddress, gsize, gsize, guint64, guint64) \
  EACH (cuMemRelease, guint64) \
  EACH (cuMemSetAccess, PxlCudaAddress, gsize, const PxlCudaAccess *, gsize) \
  EACH (cuMemUnmap, PxlCudaAddress, gsize) \
  EACH (cuMemcpyAsync, PxlCudaAddress, PxlCudaAddress, gsize, gpointer) \
  EACH (cuPointerGetAttribute, gpointer, gint, PxlCudaAddress) \
  EACH (cuStreamSynchronize, gpointer)
/* clang-format on */

/* Each returns 0 for success. */
#define PXL_CUDA_POINTER(name, ...) gint (*name) (__VA_ARGS__);

typedef struct
{
  PXL_CUDA_FUNCTIONS (PXL_CUDA_POINTER)
} PxlCudaFunctions;

/* It is filled once pxl_cuda_find_device() has succeeded. */
extern PxlCudaFunctions pxl_cuda;

/* The number of the GPU that @data lies on. */
gboolean pxl_cuda_find_device (
    gconstpointer data, gint *device, GError **error);

/* Copies @bytes from a GPU to it or to the host, after the work in the CUDA
 * @stream, and waits for that. NULL is the default stream. */
gboolean pxl_cuda_copy (gpointer to, gconstpointer from, gsize bytes,
    gpointer stream, GError **error);
