#pragma once

// Marks a definition that sca::precompiled holds. Its users see only the declaration.
#ifdef SCA_PRECOMPILED
#define SCA_SHARED
#else
#define SCA_SHARED inline
#endif
