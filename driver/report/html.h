#ifndef DRIVER_REPORT_HTML_H_
#define DRIVER_REPORT_HTML_H_

#include <string>

#include "driver/report/finding.h"

namespace vplan {

// The report as one page that needs no other file. It quotes the loops from their files.
std::string PrintHtml(const Report& report);

}  // namespace vplan

#endif  // DRIVER_REPORT_HTML_H_
