// RUN: %calls %s %t
// FLAGS: -std=c++20
#include <array>
#include <bitset>
#include <charconv>
#include <complex>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <queue>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <unordered_map>
#include <valarray>
#include <vector>

#include "arrays.h"

using namespace std;

// Strings are long enough to be spread.
enum { LONG = 3 * N };
static struct { vector<double> v; string z; } box[ROWS];
static vector<double> cv[ROWS];
static string cz[ROWS];
static valarray<double> a[ROWS], ca[ROWS];
static array<double, N> ar[ROWS];
static pmr::vector<double> pv(N);
static shared_ptr<double> owner;
static stringbuf text;
static ostream stream(&text);
static vector<vector<vector<vector<vector<double>>>>> deep{{{{vector<double>(N)}}}};

// Calls may change V, Z, A and AR, and only read the others.
#define V box[i].v
#define Z box[i].z
#define A a[i]
#define AR ar[i]
#define CV cv[j]
#define CZ cz[j]
#define CA ca[j]
#define ALL(range) begin(range), end(range)
#define EACH_ROW(code) { int r = 0; code; } { int r = 1; code; } { int r = 2; code; }

static void spread() {
  for (int r = 0; r < ROWS; r++) {
    box[r].v.assign(N, -1), cv[r].assign(N, -2), a[r].resize(N, -3), ca[r].resize(N, -4), ar[r].fill(-5);
    box[r].z.assign(LONG, '?'), cz[r].assign(LONG, '#');
  }
  stream.width(0);
  pv.assign(N, -6), deep[0][0][0][0].assign(N, -7);
  spread_arrays();
#pragma hpdl independent schedule(static)
  for (int c = N - 1; c >= 0; c--) {
    EACH_ROW(box[r].v[c] = number(r + 9, c); a[r][c] = number(r + 12, c); ar[r][c] = number(r + 15, c))
    EACH_ROW(cv[r][c] = ca[r][c] = number(r, c))
    pv[c] = deep[0][0][0][0][c] = number(18, c);
  }
#pragma hpdl independent schedule(static)
  for (int c = LONG - 1; c >= 0; c--) {
    EACH_ROW(box[r].z[c] = letter(r, (c + 1) % 83); cz[r][c] = letter(r, c % 83))
  }
}

template <class Range> static double weighted(const Range &range) {
  double sum = 0, weight = 0;
  for (const auto &value : range) sum += ++weight * value;
  return sum;
}

static Hash hash_containers() {
  Hash hash = stream.width() + (owner ? 1 : 0);
  for (int r = 0; r < ROWS; r++)
    hash = mix(mix(mix(mix(hash, weighted(box[r].v)), weighted(box[r].z)), weighted(a[r])), weighted(ar[r]));
  return hash;
}

static Hash checksum() {
  Hash hash = hash_arrays();
#pragma hpdl independent schedule(static)
  for (int c = 0; c < 3; c++) hash += hash_containers() * (2 * c + 1);
  return hash * 3 + hash_containers();
}

static double looked_up(double value) { return e[0][(int)value]; }
struct Lookup { int row; };
static ostream &operator<<(ostream &out, const Lookup &lookup) { return out << e[lookup.row][0]; }
struct Holder {
  double value;
  Holder(const double *row, int first, long second) : value(row[first] + row[second]) {}
};
struct Lighter {
  bool operator()(int one, int other) const { return e[0][one] < e[0][other]; }
};
struct Buffer : streambuf {
  void open(char *text) { setg(text, text, text + N); }
};
static Buffer buffer;
static istream kept(&buffer);
static ostringstream outer;

#ifdef CALLS
! peek((long)`V.data()|CV.data()|Z.data()|CZ.data()|&A[0]|&CA[0]|AR.data()|pv.data()|deep[0][0][0][0].data()`)

// vector.
weighted(vector<double>(`CV|ALL(CV)|ALL(E)|CV.rbegin(), CV.rend()|5, E[0]|move_iterator(E + 0), move_iterator(E + N)`))
V = `CV|{E[0], CV[0]}|vector<double>(CV)`;
V.assign(`ALL(CV)|ALL(E)|CV.rbegin(), CV.rend()|200, E[0]`);
V.insert(`V.begin() + 3|V.end()`, `E[0]|3, E[0]|ALL(CV)|ALL(E)`);
V.`push_back(E[0])|emplace_back(E[0])|push_back(V[0])|emplace(V.begin(), E[0])|pop_back()|clear()`;
V.`resize(50)|resize(500)|resize(500, E[0])|reserve(5000)|erase(V.begin())|erase(V.begin() + 2, V.begin() + 9)`;
V.pop_back(); V.shrink_to_fit();
~ *V.erase(V.begin() + 2) += 1;
V.`front()|back()|at(5)|data()[5]|rbegin()[60]` += CV.`front()|at(7)`;
~ vector<double> own(ALL(E)); `V.swap(own)|swap(V, own)|own = std::move(V)`; weighted(own)
~ `erase(V, number(i + 9, 4))|erase_if(V, [](double value) { return value < 20; })`
vector<double> own(ALL(E)); `own == CV|own < CV`
vector<vector<double>> own; own.`push_back(CV)|emplace_back(CV)|emplace_back(ALL(CV))|emplace_back(E + 0, E + N)|assign(2, CV)`; weighted(own[0])
vector<Holder> own; own.emplace_back(E, 3, 40L); own[0].value
vector<string> own; own.`emplace_back(T)|emplace_back(T + 2, 50)|emplace_back(ALL(CZ))|push_back(CZ)`; weighted(own[0])
auto own = deep; weighted(own[0][0][0][0])
weighted(vector<double>(ALL(pv)))
ranges::max(pv)
~ pmr::vector<double> own(pv); weighted(own)
~ string own[1]; std::move(&Z, &Z + 1, own); weighted(own[0])

// string.
weighted(string(`CZ|CZ, 3, 50|T|T, 50|ALL(CZ)|ALL(T)|string_view(T)|CZ.c_str()`))
Z `=|+=` `CZ|T|T[0]|string_view(CZ)`;
Z.`assign|append`(`CZ, 3, 50|T, 50|ALL(CZ)|4, T[0]`);
Z.insert(3, `CZ|T|T, 50|CZ, 3, 50`);
Z.insert(Z.begin() + 3, ALL(T));
Z.replace(`3, 5|Z.begin() + 3, Z.begin() + 8`, `CZ|T|T, 5`);
Z.`erase(3, 5)|erase(Z.begin())|push_back(T[0])|pop_back()|resize(50)|resize(999, 'a')|reserve(999)|clear()`;
Z.`front()|at(5)|data()[5]` = CZ.`front()|c_str()[7]`;
CZ.`find|rfind|find_first_of|find_last_of|find_first_not_of|find_last_not_of`(`X + 78|','`) % 1000
CZ.`compare(0, 80, T, 80)|starts_with(string_view(T, 80))|starts_with("125")|ends_with(CZ.back())` == 0
CZ.copy(S, 50, 3)
weighted(`CZ.substr(3, 50)|CZ + T|T + CZ|CZ + CZ|string(T) + X|CZ + T[0]`)
`string(T) == T|CZ > T|CZ.substr(0, 80) == string_view(X, 80)`
~ string own(T); Z.swap(own); weighted(own)
`stoi|stod|stoul`(CZ, (size_t *)K)
hash<`string|string_view`>()(CZ) % 1000003
weighted(to_string(E[0]))

// Views and arrays.
string_view(`T|T, 80|CZ`).`find("word")|rfind(',')|find_first_of(X + 78)|substr(3, 50)[9]|starts_with("125")|copy(S, 50, 3)`
string_view(T, 80) == string_view(X, 80)
span(V).`front()|subspan(3, 9)[2]|first(9).back()|last<70>()[0]` += span(CV)[4];
AR.fill(E[0]);
array<double, N> own = AR; weighted(own)
array<double, N> own{}; `AR.swap(own)|swap(AR, own)`; weighted(own)
get<3>(AR) += AR.at(4) + AR.front();
AR = to_array(E);
AR == to_array(E)

// valarray.
CA.`sum|min|max`()
weighted(valarray<double>(`CA|E, N|CA[slice(1, 20, 3)]|CA + CA * 2.0|sqrt(CA)|-CA|CA.shift(3)|CA.cshift(3)`))
~ weighted(valarray<double>(CA[CA > 20.0]))
-single ~ weighted(valarray<double>(`CA|(CA + 1.0)`.apply(looked_up)))
~ A `=|+=|*=` `CA|E[0]|CA * CA`;
~ A[`slice(1, 20, 3)|A > 20.0|valarray<size_t>{1, 5, 40}`] = E[0];
~ A[slice(1, 20, 3)] += CA[slice(0, 20, 2)];
~ A.resize(50, E[0]);
~ (CA * CA).sum()

// Other containers.
~ weighted(`list|deque|set|multiset`<double>(`ALL(CV)|ALL(E)`))
set<double> own; own.insert(ALL(E)); own.erase(U[0]); own.size() + own.count(U[1])
set<int, Lighter> own(ALL(L)); own.insert(90); *own.begin()
`map|unordered_map`<string, double> own; own[CZ] = E[0]; own.emplace(T, E[1]); own.at(CZ) + own.count(T)
map<int, vector<double>> own; own.try_emplace(1, E + 0, E + N); weighted(own[1])
priority_queue<double> own(`ALL(E)|less<double>(), CV`); own.push(O[90]); own.pop(); own.top()
~ *make_shared<double>(E[0]) + weighted(*make_shared<vector<double>>(`CV|E + 0, E + N`))
-loop ~ owner = nullptr; @ auto own = make_shared<double>(); owner = own;
-loop ~ owner = make_shared<double>(); @ vector<shared_ptr<double>> own; own.push_back(std::move(owner));

// Numbers and text.
~ *to_chars(S, S + N, E[0]).ptr = '!';
*from_chars(T, T + N, `D[0]|K[0]`).ptr
char_traits<char>::`length(T)|compare(T, X, 80)|copy(S, T, 50)[0]|find(T, N, ',')[1]`
if (!char_traits<char>::find(T, N, '#')) D[0] = E[0];
bitset<64> &bits = *(bitset<64> *)K; bits.flip(3); bits[40] = true; bits <<= 1; bits.count()
minstd_rand &engine = *(minstd_rand *)K; `engine()|normal_distribution(E[0])(engine)`
minstd_rand engine; discrete_distribution<int>(ALL(CV))(engine)
seed_seq seeds(ALL(L)); seeds.generate(K, K + 50);
weighted(string(runtime_error(`T|CZ`).what()))
weighted(filesystem::path(`T|CZ`).string())
fclose(input(j)); filesystem::`exists|file_size|remove`(P)

// Streams.
cout << `T|CZ|string_view(T, 50)|E[0]|*(complex<double> *)E|Lookup{j}|setw(99) << T`;
~ cout << `quoted(T)|put_time((tm *)L, "%H:%M")`;
cout.width(99); cout << T;
-loop ~ stream.width(9);
cout.write(T, 50).put(T[0]);
ostringstream out; out << `T|CZ|E[0]|Lookup{j}`; weighted(out.str())
~ weighted((ostringstream() << `T|E[0]|Lookup{j}`).str())
istringstream(CZ) >> D[0];
istringstream in(`CZ|T`); in >> D[0] >> K[0] >> K[1] >> D[1];
istringstream in(CZ); `in >> S|in >> Z|in.read(S, 50)|in.readsome(S, 50)|in.get(S, 50, ',')|in.getline(S, 50, ',')|in.get(S[0])|getline(in, Z, ',')`;
stringstream both; both.str(CZ); both.ignore(3); both.peek()
ofstream out(P); `out << T|out.write((const char *)E, 400)`; out.close(); file_hash(j)
ofstream out; out.open(string(P)); out << CZ; out.close(); file_hash(j)
fclose(input(j)); ifstream in(P); `in >> K[0] >> D[0] >> S|in.read(S, N)|getline(in, Z)`;
-loop ~ outer << T; weighted(outer.str())
-loop ~ ostringstream own(CZ); own.swap(outer);
-loop ~ weighted(outer.str())
-loop ~ buffer.open(t[2]); @ kept >> D[0];
#endif
