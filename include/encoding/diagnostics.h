/* What nsys's diagnostics say of lost events. The keys are public: see docs/answers.md. */
#ifndef NSYS2PRV_ENCODING_DIAGNOSTICS_H
#define NSYS2PRV_ENCODING_DIAGNOSTICS_H

enum diagnosis { DIAGNOSIS_LOSS, DIAGNOSIS_POSSIBLE_LOSS, DIAGNOSIS_NOISE, DIAGNOSIS_COUNT };

extern const char *const DIAGNOSIS_KEYS[DIAGNOSIS_COUNT];

enum diagnosis diagnosis_of(const char *text);

#endif
