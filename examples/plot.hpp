/// \file
/// Draws curves through gnuplot, where that is installed: in the terminal, and as an SVG file in
/// the current folder.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

enum class Mark : std::uint8_t {
  line,
  dashes,
  dots,
  band,  ///< Each point's interval, shaded upwards
  bars   ///< Each point as a dot, with its interval across
};

struct Curve {
  struct Point {
    double x;
    double y;
    double lower = 0;
    double upper = 0;
  };

  std::string title;  ///< One with none stays out of the legend.
  Mark mark = Mark::line;
  std::vector<Point> points{};

  void add(double x, double y) { points.push_back({x, y}); }

  template <class Interval>
  void add(double x, double y, const Interval& range) {
    points.push_back({x, y, range.lower, range.upper});
  }
};

struct Figure {
  std::string file;
  std::string title;
  std::string x_label;
  std::string y_label;
  bool logarithmic = false;
};

/// A curve through evenly spaced values of a function, or a band if they are intervals.
template <std::invocable<double> Function>
Curve trace(std::string title, double from, double to, Function f, Mark mark = Mark::line) {
  constexpr int steps = 200;
  Curve curve{std::move(title), mark};
  for (int i = 0; i <= steps; ++i) {
    const double x = std::lerp(from, to, static_cast<double>(i) / steps);
    if constexpr (std::convertible_to<decltype(f(x)), double>) {
      curve.add(x, f(x));
    } else {
      curve.mark = Mark::band;
      curve.add(x, 0, f(x));
    }
  }
  return curve;
}

template <class Distribution>
Curve density(std::string title, const Distribution& d, double from, double to,
              Mark mark = Mark::line) {
  return trace(std::move(title), from, to, [&](double x) -> double { return d.pdf(x); }, mark);
}

/// The area under a density, over its central 95% interval.
template <class Distribution>
Curve shaded(const Distribution& d, std::string title = "") {
  Curve area = density(std::move(title), d, d.quantile(0.025), d.quantile(0.975), Mark::band);
  for (Curve::Point& point : area.points) {
    point.upper = point.y;
  }
  return area;
}

/// A band has the colour of the curve that follows it. The colours are Okabe and Ito's, which stay
/// apart under every common kind of colour blindness.
inline std::string plot_command(const std::vector<Curve>& curves, const std::string& fill) {
  constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"};
  const std::array<std::string, 5> styles{"lines lw 2", "lines lw 2 dt 2", "points ps 0.45",
                                          "filledcurves fs " + fill, "xerrorbars lw 2 ps 0.6"};
  constexpr std::array columns{"1:2", "1:2", "1:2", "1:3:4", "1:2:3:4"};
  constexpr std::array shapes{7, 9, 5, 13, 11, 15};
  std::ostringstream command;
  for (std::size_t i = 0, colour = 0; i < curves.size(); ++i) {
    const auto mark = static_cast<std::size_t>(curves[i].mark);
    command << (i == 0 ? "plot " : ", ") << "$curve" << i << " using " << columns.at(mark)
            << " with " << styles.at(mark);
    if (curves[i].mark == Mark::dots || curves[i].mark == Mark::bars) {
      command << " pt " << shapes.at(colour % shapes.size());
    }
    command << " lc '" << colours.at(colour % colours.size()) << "' title \"" << curves[i].title
            << '"';
    colour += curves[i].mark == Mark::band ? 0U : 1U;
  }
  return command.str();
}

/// The words of the figure and the curves are the program's own, and hold no double quote.
inline void plot(const Figure& figure, const std::vector<Curve>& curves) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the demos have one thread
  if (std::system("command -v gnuplot >/dev/null") != 0) {
    std::cout << "(Install gnuplot to see the plot.)\n";
    return;
  }
  std::ostringstream script;
  script.precision(12);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    script << "$curve" << i << " << END\n";
    for (const auto& [x, y, lower, upper] : curves[i].points) {
      script << x << ' ' << y << ' ' << lower << ' ' << upper << '\n';
    }
    script << "END\n";
  }
  const bool has_bars = curves.front().mark == Mark::bars;
  script << "set title \"" << figure.title << "\"\nset xlabel \"" << figure.x_label << "\"\n"
         << (figure.logarithmic ? "set logscale xy\nunset mxtics\nunset mytics\n" : "")
         << (has_bars ? "set offsets 0, 0, 0.3, 0.3\nset autoscale yfix\nset yrange [*:*] "
                        "reverse\nset bars 0\n"
                      : "")
         << (has_bars || curves.front().mark == Mark::dots ? "" : "set autoscale xfix\n")
         << "set border 3 lc '#555555'\nset tics nomirror out scale 0.6\n"
         << "set key bmargin center horizontal Left reverse samplen 2\n"
         << "set terminal dumb size 88, " << (has_bars ? 46 : 26) << " nofeed noenhanced\n"
         << plot_command(curves, "empty") << '\n'
         << "set terminal svg size 720, 420 font 'Helvetica,13' background 'white' noenhanced\n"
         << "unset title\nset label \"" << figure.title
         << "\" at screen 0.5, 0.95 center font ',16'\n"
         << "set key at screen 0.53, 0.9 top center width -1\nset tmargin at screen 0.81\n"
         << "set grid ytics lt 1 lc '#E8E8E8'\nset rmargin 4\n"
         << "set ylabel \"" << figure.y_label << "\"\nset output '" << figure.file << "'\n"
         << plot_command(curves, "transparent solid 0.2 noborder") << '\n';

  std::cout << std::endl;  // NOLINT(performance-avoid-endl): our text must come before gnuplot's
  if (std::FILE* const gnuplot = popen("gnuplot", "w")) {
    const bool sent = std::fputs(script.str().c_str(), gnuplot) >= 0;
    if (pclose(gnuplot) == 0 && sent) {
      std::cout << "\nSaved as " << std::filesystem::absolute(figure.file).string() << "\n";
    }
  }
}
