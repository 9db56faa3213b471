// Small workloads in everyday C++: containers, templates, virtual calls, exceptions and floating point.
// Each prints a checksum of all that it computed. Nothing depends on addresses or on the time.
#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cinttypes>
#include <cmath>
#include <complex>
#include <cstdio>
#include <deque>
#include <functional>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <numbers>
#include <numeric>
#include <optional>
#include <queue>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

class Random {
public:
    std::uint32_t below(std::size_t limit) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        return (state >> 32) % limit;
    }
    double between(double low, double high) { return low + (high - low) * below(1 << 24) / (1 << 24); }

private:
    std::uint64_t state = 1;
};

class Checksum {
public:
    template <class... Values> void add(const Values &...values) { (mix(values), ...); }
    std::uint64_t sum = 0;

private:
    template <class T> void mix(const T &value) {
        if constexpr (std::is_integral_v<T>) {
            sum = (std::rotl(sum, 23) ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15u + 1;
        } else if constexpr (std::is_floating_point_v<T>) {
            // An optimizer may choose a NaN's sign and payload.
            mix(std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(static_cast<double>(value)));
        } else {
            for (const auto &element : value)
                mix(element);
        }
    }
};

// A calculator: a class hierarchy, ownership, and exceptions that unwind through destructors.

struct SyntaxError : std::runtime_error {
    explicit SyntaxError(std::size_t position) : runtime_error("bad syntax at " + std::to_string(position)) {}
};

using Variables = std::map<char, double>;

struct Node {
    static inline int alive = 0;
    Node() { ++alive; }
    virtual ~Node() { --alive; }
    virtual double evaluate(const Variables &) const = 0;
    virtual void print(std::ostream &) const = 0;
};

using Tree = std::unique_ptr<Node>;

struct Number final : Node {
    double value;
    explicit Number(double value) : value(value) {}
    double evaluate(const Variables &) const override { return value; }
    void print(std::ostream &out) const override { out << value; }
};

struct Variable final : Node {
    char name;
    explicit Variable(char name) : name(name) {}
    double evaluate(const Variables &variables) const override { return variables.at(name); }
    void print(std::ostream &out) const override { out << name; }
};

struct Divide {
    double operator()(double left, double right) const {
        if (right == 0)
            throw std::domain_error("division by zero");
        return left / right;
    }
};

template <class Operation, char Symbol> struct Binary final : Node {
    Tree left, right;
    Binary(Tree left, Tree right) : left(std::move(left)), right(std::move(right)) {}
    double evaluate(const Variables &variables) const override {
        double first = left->evaluate(variables);
        return Operation{}(first, right->evaluate(variables));
    }
    void print(std::ostream &out) const override {
        left->print(out << '(');
        right->print(out << Symbol);
        out << ')';
    }
};

class Parser {
public:
    explicit Parser(std::string_view text) : text(text) {}
    Tree parse() {
        Tree tree = sum();
        if (position != text.size())
            throw SyntaxError(position);
        return tree;
    }

private:
    std::string_view text;
    std::size_t position = 0;

    char peek() const { return position < text.size() ? text[position] : '\0'; }
    bool accept(char wanted) {
        bool found = peek() == wanted;
        position += found;
        return found;
    }
    template <class Operation, char Symbol> bool extend(Tree &tree, Tree (Parser::*operand)()) {
        if (!accept(Symbol))
            return false;
        tree = std::make_unique<Binary<Operation, Symbol>>(std::move(tree), (this->*operand)());
        return true;
    }
    Tree sum() {
        Tree tree = product();
        while (extend<std::plus<>, '+'>(tree, &Parser::product) || extend<std::minus<>, '-'>(tree, &Parser::product)) {}
        return tree;
    }
    Tree product() {
        Tree tree = atom();
        while (extend<std::multiplies<>, '*'>(tree, &Parser::atom) || extend<Divide, '/'>(tree, &Parser::atom)) {}
        return tree;
    }
    Tree atom() {
        if (std::islower(peek()))
            return std::make_unique<Variable>(text[position++]);
        if (std::isdigit(peek())) {
            double value = 0;
            while (std::isdigit(peek()))
                value = value * 10 + (text[position++] - '0');
            return std::make_unique<Number>(value);
        }
        if (accept('(')) {
            Tree tree = sum();
            if (accept(')'))
                return tree;
        }
        throw SyntaxError(position);
    }
};

std::string random_formula(Random &random, int depth) {
    if (depth == 0 || random.below(8) == 0)
        return random.below(2) ? std::to_string(random.below(40)) : std::string(1, 'x' + random.below(3));
    std::string text = random_formula(random, depth - 1);
    text += "+-*/"[random.below(4)];
    text += random_formula(random, depth - 1);
    return random.below(2) ? "(" + text + ")" : text;
}

void calculator(Random &random, Checksum &checksum) {
    for (int round = 0; round < 15000; ++round) {
        std::string text = random_formula(random, 6);
        if (round % 4 == 0)
            text[random.below(text.size())] = "q()?"[round / 4 % 4];
        try {
            Tree tree = Parser(text).parse();
            std::ostringstream out;
            tree->print(out);
            checksum.add(out.str(), Node::alive, dynamic_cast<Number *>(tree.get()) != nullptr);
            Variables variables{{'x', 0}, {'y', random.between(-2, 2)}, {'z', 0.1}};
            for (int x = -20; x < 0; ++x) {
                variables['x'] = x;
                checksum.add(tree->evaluate(variables));
            }
        } catch (const SyntaxError &error) {
            checksum.add(std::string_view(error.what()));
        } catch (const std::out_of_range &) {
            checksum.add(round);
        } catch (const std::exception &error) {
            checksum.add(round, std::string(error.what()));
        }
        checksum.add(Node::alive);
    }
}

// A ray tracer: small aggregates passed by value, in single precision.

template <class T> struct Vector {
    T x, y, z;
    Vector operator+(Vector other) const { return {x + other.x, y + other.y, z + other.z}; }
    Vector operator-(Vector other) const { return *this + other * -1; }
    Vector operator*(T scale) const { return {x * scale, y * scale, z * scale}; }
    T dot(Vector other) const { return x * other.x + y * other.y + z * other.z; }
    Vector unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

using Point = Vector<float>;

struct Ray {
    Point origin, direction;
};

struct Hit {
    float distance;
    Point normal;
};

struct Shape {
    virtual ~Shape() = default;
    virtual std::optional<Hit> intersect(const Ray &) const = 0;
};

struct Sphere : Shape {
    Point centre;
    float radius;
    Sphere(Point centre, float radius) : centre(centre), radius(radius) {}
    std::optional<Hit> intersect(const Ray &ray) const override {
        Point offset = centre - ray.origin;
        float along = offset.dot(ray.direction);
        float square = along * along - offset.dot(offset) + radius * radius;
        if (square < 0)
            return std::nullopt;
        float distance = along - std::sqrt(square);
        return Hit{distance, (ray.direction * distance - offset).unit()};
    }
};

struct Floor : Shape {
    std::optional<Hit> intersect(const Ray &ray) const override {
        if (ray.direction.y > -1e-4f)
            return std::nullopt;
        return Hit{(-2 - ray.origin.y) / ray.direction.y, {0, 1, 0}};
    }
};

float brightness(const std::vector<std::shared_ptr<Shape>> &scene, Ray ray, int bounces) {
    std::optional<Hit> nearest;
    for (const auto &shape : scene)
        if (auto hit = shape->intersect(ray); hit && hit->distance > 1e-3f)
            if (!nearest || hit->distance < nearest->distance)
                nearest = hit;
    if (!nearest || bounces == 0)
        return std::fabs(ray.direction.y);
    auto [distance, normal] = *nearest;
    Ray reflected{ray.origin + ray.direction * distance, ray.direction - normal * (2 * normal.dot(ray.direction))};
    return std::max(0.0f, normal.dot({0.6f, 0.8f, 0})) / 2 + 0.7f * brightness(scene, reflected, bounces - 1);
}

void ray_tracer(Random &random, Checksum &checksum) {
    std::vector<std::shared_ptr<Shape>> scene{std::make_shared<Floor>()};
    auto coordinate = [&](double middle) { return static_cast<float>(random.between(middle - 3, middle + 3)); };
    for (int index = 0; index < 16; ++index)
        scene.push_back(std::make_shared<Sphere>(Point{coordinate(0), coordinate(1), coordinate(8)}, 0.8f));
    constexpr int side = 500;
    for (int pixel = 0; pixel < side * side; ++pixel) {
        Point towards{pixel % side - side / 2.0f, pixel / side - side / 2.0f, side};
        float value = brightness(scene, {{}, towards.unit()}, 4);
        checksum.add(value, static_cast<std::uint8_t>(std::clamp(value, 0.0f, 1.0f) * 255));
    }
}

// A Fourier transform, at each of the three precisions.

template <class T> void transform(std::vector<std::complex<T>> &values) {
    std::size_t half = values.size() / 2;
    if (half == 0)
        return;
    std::array<std::vector<std::complex<T>>, 2> parts;
    for (std::size_t index = 0; index < values.size(); ++index)
        parts[index & 1].push_back(values[index]);
    for (auto &part : parts)
        transform(part);
    std::complex<T> step = std::polar<T>(1, -std::numbers::pi_v<T> / half), turn = 1;
    for (std::size_t index = 0; index < half; ++index, turn *= step) {
        values[index] = parts[0][index] + turn * parts[1][index];
        values[index + half] = parts[0][index] - turn * parts[1][index];
    }
}

template <class T> void spectrum(Random &random, Checksum &checksum) {
    std::vector<std::complex<T>> values(1 << 16);
    std::generate(values.begin(), values.end(), [&] { return static_cast<T>(random.between(-1, 1)); });
    transform(values);
    for (const auto &value : values)
        checksum.add(value.real(), std::norm(value), std::lround(value.imag()));
}

// Shortest paths over a grid with walls.

void shortest_paths(Random &random, Checksum &checksum) {
    constexpr int side = 500;
    std::vector<std::int8_t> costs(side * side);
    for (auto &cost : costs)
        cost = static_cast<int>(random.below(12)) - 1;
    std::vector<bool> settled(costs.size());
    std::vector<long> distances(costs.size(), std::numeric_limits<long>::max());
    using Entry = std::pair<long, int>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
    frontier.emplace(0, side * side / 2 + side / 2);
    while (!frontier.empty()) {
        auto [distance, cell] = frontier.top();
        frontier.pop();
        if (settled[cell])
            continue;
        settled[cell] = true;
        for (int step : {-side, -1, 1, side}) {
            int next = (cell + step + side * side) % (side * side);
            if (costs[next] >= 0 && distance + costs[next] < distances[next]) {
                distances[next] = distance + costs[next];
                frontier.emplace(distances[next], next);
            }
        }
    }
    std::sort(distances.begin(), distances.end());
    checksum.add(distances, std::count(settled.begin(), settled.end(), true));
}

// A store with a cache of recent keys, driven by a queue of commands.

template <class Key, class Value> class Cache {
public:
    Cache(std::size_t capacity, std::function<Value(const Key &)> load) : capacity(capacity), load(std::move(load)) {}
    const Value &get(const Key &key) {
        if (auto found = places.find(key); found != places.end()) {
            recent.splice(recent.begin(), recent, found->second);
        } else {
            recent.emplace_front(key, load(key));
            places.emplace(key, recent.begin());
            if (recent.size() > capacity) {
                places.erase(recent.back().first);
                recent.pop_back();
            }
        }
        return recent.front().second;
    }

private:
    std::size_t capacity;
    std::function<Value(const Key &)> load;
    std::list<std::pair<Key, Value>> recent;
    std::unordered_map<Key, typename decltype(recent)::iterator> places;
};

struct Insert {
    unsigned size : 13;
    int change : 7;
};

template <class... Handlers> struct Overloaded : Handlers... {
    using Handlers::operator()...;
};

void store(Random &random, Checksum &checksum) {
    std::multiset<int> sizes;
    Cache<std::string, int> cache(300, [&](const std::string &key) {
        auto found = sizes.lower_bound(std::stoi(key.substr(4)));
        return found == sizes.end() ? -1 : *found;
    });
    std::deque<std::variant<Insert, std::string, int>> commands;
    Overloaded handle{
        [&](Insert insert) { sizes.insert(insert.size + insert.change); },
        [&](const std::string &key) { checksum.add(cache.get(key)); },
        [&](int size) { checksum.add(sizes.erase(size)); },
    };
    for (int round = 0; round < 800000; ++round) {
        unsigned number = random.below(1 + random.below(8000));
        switch (random.below(4)) {
        case 0:
            commands.emplace_back(Insert{number, round % 128 - 64});
            break;
        case 1:
            commands.emplace_front(static_cast<int>(number));
            break;
        default:
            commands.emplace_back("key-" + std::to_string(number));
        }
        if (commands.size() > 100) {
            std::visit(handle, commands.front());
            commands.pop_front();
        }
    }
    std::vector<int> ordered(sizes.rbegin(), sizes.rend());
    std::stable_sort(ordered.begin(), ordered.end(), [](int left, int right) { return left % 17 < right % 17; });
    checksum.add(ordered, std::accumulate(ordered.begin(), ordered.end(), 0.0L) / ordered.size());
}

int main() {
    const std::pair<const char *, void (*)(Random &, Checksum &)> workloads[] = {
        {"calculator", calculator},
        {"ray tracer", ray_tracer},
        {"float spectrum", spectrum<float>},
        {"double spectrum", spectrum<double>},
        {"long spectrum", spectrum<long double>},
        {"shortest paths", shortest_paths},
        {"store", store},
    };
    for (auto [name, workload] : workloads) {
        Random random;
        Checksum checksum;
        workload(random, checksum);
        std::printf("%-16s %016" PRIx64 "\n", name, checksum.sum);
    }
}
