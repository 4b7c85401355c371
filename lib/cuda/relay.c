#include "relay.h"

#include <unistd.h>

#include "driver.h"
#include "opencl/external-memory.h"

/* From cuda.h. */
#define ALLOCATION_TYPE_PINNED 1
#define HANDLE_TYPE_FILE_DESCRIPTOR 1
#define LOCATION_TYPE_DEVICE 1
#define ACCESS_READ_WRITE 3

void
pxl_cuda_relay_clear (PxlCudaRelay *self)
{
  PxlCudaAddress address = (PxlCudaAddress) (guintptr) self->address;

  g_clear_pointer (&self->shared, pxl_shared_memory_free);
  if (address) {
    pxl_cuda.cuMemUnmap (address, self->bytes);
    pxl_cuda.cuMemAddressFree (address, self->bytes);
  }
  *self = (PxlCudaRelay){ 0 };
}

static gboolean
map_for_cuda (PxlCudaRelay *self, guint64 handle)
{
  PxlCudaAccess access = { LOCATION_TYPE_DEVICE, self->cuda_device,
    ACCESS_READ_WRITE };
  PxlCudaAddress address;

  if (pxl_cuda.cuMemAddressReserve (&address, self->bytes, 0, 0, 0) != 0)
    return FALSE;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's addresses are numbers. */
  self->address = (gpointer) (guintptr) address;
  return pxl_cuda.cuMemMap (address, self->bytes, 0, handle, 0) == 0 &&
      pxl_cuda.cuMemSetAccess (address, self->bytes, &access, 1) == 0;
}

/* The map and the import each keep the memory. */
static void
allocate (PxlCudaRelay *self, PxlDevice *device, gsize bytes)
{
  PxlCudaAllocation kind = { ALLOCATION_TYPE_PINNED,
    HANDLE_TYPE_FILE_DESCRIPTOR, LOCATION_TYPE_DEVICE, self->cuda_device,
    { NULL } };
  guint64 handle;
  gsize granule;
  gint fd;

  if (pxl_cuda.cuMemGetAllocationGranularity (&granule, &kind, 0) != 0)
    return;
  self->bytes = (bytes + granule - 1) / granule * granule;
  if (pxl_cuda.cuMemCreate (&handle, self->bytes, &kind, 0) != 0)
    return;
  if (map_for_cuda (self, handle) &&
      pxl_cuda.cuMemExportToShareableHandle (
          &fd, handle, HANDLE_TYPE_FILE_DESCRIPTOR, 0) == 0) {
    self->shared = pxl_external_memory_import (device, fd, self->bytes);
    close (fd);
  }
  pxl_cuda.cuMemRelease (handle);
}

gboolean
pxl_cuda_relay_prepare (
    PxlCudaRelay *self, PxlDevice *device, gconstpointer data, gsize bytes)
{
  guint8 uuid[PXL_UUID_BYTES];
  gint cuda_device;

  if (!pxl_cuda_find_device (data, &cuda_device, NULL))
    return FALSE;
  if (self->shared && self->shared->device == device &&
      self->cuda_device == cuda_device && self->bytes >= bytes)
    return TRUE;
  pxl_cuda_relay_clear (self);
  self->cuda_device = cuda_device;
  if (pxl_cuda.cuDeviceGetUuid (uuid, cuda_device) == 0 &&
      pxl_external_memory_is_shared_with (device, uuid))
    allocate (self, device, bytes);
  return self->shared != NULL;
}
