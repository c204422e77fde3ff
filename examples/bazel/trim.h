#ifndef TRIM_H_
#define TRIM_H_

const char* SkipSpaces(const char* text);

#endif  // TRIM_H_
