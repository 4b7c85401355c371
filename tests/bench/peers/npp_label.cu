/* The NPP peer, loaded by gpu.py. */
#include <nppi.h>

static NppStreamContext
describe_default_stream ()
{
  NppStreamContext context = {};
  cudaDeviceProp device;

  cudaGetDevice (&context.nCudaDeviceId);
  cudaGetDeviceProperties (&device, context.nCudaDeviceId);
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

/* Queues @n_calls labellings of @masks in turn, and waits for them. */
extern "C" int
label_masks (Npp8u *const *masks, int n_masks, int n_calls, int width,
    int height, Npp32u *labels, Npp8u *scratch, size_t scratch_bytes)
{
  static const NppStreamContext context = describe_default_stream ();
  NppiSize size = { width, height };
  int needed = 0;
  NppStatus status = nppiLabelMarkersUFGetBufferSize_32u_C1R (size, &needed);

  if ((size_t) needed > scratch_bytes)
    return cudaErrorMemoryAllocation;
  for (int i = 0; i < n_calls && status == NPP_SUCCESS; i++)
    status =
        nppiLabelMarkersUF_8u32u_C1R_Ctx (masks[i % n_masks], width, labels,
            width * (int) sizeof *labels, size, nppiNormInf, scratch, context);
  return status == NPP_SUCCESS ? (int) cudaDeviceSynchronize () : (int) status;
}
