#if UNITS != NVIDIA_MMA && STAGES == 2
#define MODE 2
#elif STAGES > 2
#define MODE 0
#elif GROUP == 256
#define MODE 1
#else
#define MODE 3
#endif
#define WHOLE HAS_WHOLE_TILES
