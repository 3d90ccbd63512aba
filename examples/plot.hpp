/// \file
/// Draws curves through gnuplot, where that is installed: in the terminal, and as an SVG file in
/// the current folder.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

struct Curve {
  std::string title;
  std::vector<std::pair<double, double>> points{};
  bool dots = false;
  std::vector<double> tops{};  // if there are any, it is a band from the points up to these
};

struct Figure {
  std::string file;
  std::string title;
  std::string x_label;
  bool logarithmic = false;
};

/// A curve through evenly spaced values of a function.
template <std::invocable<double> Function>
Curve trace(std::string title, double from, double to, Function f) {
  constexpr int steps = 200;
  Curve curve{std::move(title)};
  for (int i = 0; i <= steps; ++i) {
    const double x = std::lerp(from, to, static_cast<double>(i) / steps);
    curve.points.emplace_back(x, f(x));
  }
  return curve;
}

template <class Distribution>
Curve density(std::string title, const Distribution& d, double from, double to) {
  return trace(std::move(title), from, to, [&](double x) -> double { return d.pdf(x); });
}

/// The words of the figure and the curves are the program's own, and hold no double quote.
inline void plot(const Figure& figure, const std::vector<Curve>& curves) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the demos have one thread
  if (std::system("command -v gnuplot >/dev/null") != 0) {
    std::cout << "(Install gnuplot to see the plot.)\n";
    return;
  }
  std::ostringstream script;
  std::ostringstream command;
  script.precision(12);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    script << "$curve" << i << " << END\n";
    const std::vector<double>& tops = curves[i].tops;
    for (std::size_t k = 0; const auto& [x, y] : curves[i].points) {
      script << x << ' ' << y << ' ' << (tops.empty() ? y : tops.at(k++)) << '\n';
    }
    const char* const line = curves[i].dots ? " with points" : " with lines lw 2";
    script << "END\n";
    command << (i == 0 ? "plot " : ", ") << "$curve" << i
            << (tops.empty() ? line
                             : " using 1:2:3 with filledcurves fs transparent solid 0.3 noborder")
            << " title \"" << curves[i].title << '"';
  }
  script << "set title \"" << figure.title << "\"\nset xlabel \"" << figure.x_label << "\"\n"
         << (figure.logarithmic ? "set logscale xy\n" : "") << "set autoscale xfix\nset key below\n"
         << "set terminal dumb size 88, 26 nofeed\n"
         << command.str() << '\n'
         << "set terminal svg size 720, 400 background 'white'\nset output '" << figure.file
         << "'\nreplot\n";

  std::cout << std::endl;  // NOLINT(performance-avoid-endl): our text must come before gnuplot's
  if (std::FILE* const gnuplot = popen("gnuplot", "w")) {
    const bool sent = std::fputs(script.str().c_str(), gnuplot) >= 0;
    if (pclose(gnuplot) == 0 && sent) {
      std::cout << "\nSaved as " << std::filesystem::absolute(figure.file).string() << "\n";
    }
  }
}
