import { test } from 'vitest';
import { expectAsPredicted } from './differential.js';

// Every path here is relative, so that a wrong line can do no harm outside its scratch folder.
const COMMANDS = String.raw`
echo hello > new.txt; echo -n more >> a.txt; echo err 2> err.log >&2
printf '%s\n' one two > list; printf 'a\tb' >| tabbed; : > a.txt
cat > doc.md <<'E'⏎$not expanded \$⏎E
X=world; cat > doc.md <<-E⏎	hello $X \$X "q" \"⏎	E
cat <<< "a b" > here; tee one two < here > /dev/null
{ echo a; echo b; } > group; (cd src && echo c > inner); echo d > outer
mkdir -p s/{code,tests/{unit,e2e}} n{01..03} l{a..c} k{1..7..3}
touch {x,"y z"}.{a,b} \{lit,eral} a{b}c{1,2} '{q,r}'
touch "it's" 'a"b' c\ d $'e\x41'
rm *.txt
rm -f *.none src/*.pyc
rm -rf *
rm .h* [a].txt ?wo*
rm [!a].txt src/[[:lower:]].js
rm -f src out a.txt
shopt -s dotglob; rm -f *
shopt -s globstar; rm **/*.js
for d in */; do touch "$d"seen; done
mkdir p q; for d in [pq]; do echo $d > $d/name; done
rmdir empty src
cp a.txt c.txt; cp a.txt b.txt src; cp -t out a.txt
cp -r src copy; cp -r src out; cp -r src/. flat; cp src skipped
cp -n a.txt b.txt; cp -rT src out
cp --parents src/lib/z.js out
mv a.txt c.txt; mv b.txt src/; mv out moved
mv src out; rm out/src/x.js
install -D -m 644 a.txt deep/er/a; install -d made
ln -s a.txt link; ln b.txt out
sed -i 's/^/x/' a.txt; sed -E -i -e 's/^/y/' b.txt src/x.js; sed -n 1p out/old.js
truncate -s 0 a.txt; dd if=b.txt of=dump status=none; unlink src/x.js; shred -u out/old.js
find . -name '*.pyc' -delete
find src -type f -not -name 'x.*' -exec rm {} +
find . -maxdepth 1 -type f \( -name 'a*' -o -iname 'B*' \) -exec mv {} {}.bak \;
find . -path ./src -prune -o -name '*.js' -print | xargs rm
find . -type d -empty -delete
find src -mindepth 1 -delete
find . -name '*.md' -print0 | xargs -0 rm
find src -name '*.js' -execdir cp {} {}.orig \;
find src -type f | while read -r f; do mv "$f" "$f.old"; done
while IFS= read -r f; do rm "$f"; done < <(find . -name '*.txt')
ls | grep '\.txt$' | grep -v '^b' | xargs -I % cp % out/%.copy
echo p q | xargs -n1 mkdir
rm $(ls src/*.js)
pushd src > /dev/null; touch in; popd > /dev/null; touch back
cd src/lib; cd ..; touch up; cd - > /dev/null; touch down
cd nowhere; rm a.txt
cd src | cat; touch piped; cd out & wait; touch waited
D=src; F="p q"; touch $D/$F "$D/$F"
export E=one; N=two; bash -c 'touch "$E" "$1"' _ three
V=outer; V=inner true; touch $V
F=src/lib/z.tar.gz; touch §{F##*/} §{F%%/*}.dir "§{F%.*}" §{F//\//_}
touch §{NOT_SET:-fallback} §{HOME:+set}; : §{W:=given}; touch $W
A=(p "q r"); A+=(s); touch "§{A[@]}" §{A[0]}.first
mk() { local d=$1; shift; mkdir "$d"; touch "$d/$1"; }; d=kept; mk p q; touch $d
set -- p q; for n; do touch $n; done
touch "$(pwd)/p" $PWD/q $(dirname src/x.js)/r $(basename src/x.js .js)
echo $(touch made) <(touch also) > /dev/null; wait
[ -d src ] || mkdir wrong; [ -f none ] && touch wrong; test -e a.txt && touch right
if [[ a.txt == *.md ]]; then touch md; elif [ -d out ]; then touch elif; else touch else; fi
for f in *; do case $f in a*|b*) continue;; *.md) rm "$f";; src) break;; esac; done
true || rm a.txt; false && rm b.txt; touch ran; exit; rm -r src
eval "touch p" 'q'; echo 'touch r' | sh; bash <<E⏎touch s⏎E
printf 'touch "$1"\n' > run.sh; sh run.sh arg; . ./run.sh ""
env X=1 nice -n 1 timeout 60 nohup touch p > /dev/null; command touch q; time touch r; exec touch s
echo 'rm -rf src' "rm a.txt" # rm b.txt
touch before⏎touch "unclosed
`
  .trim()
  .split('\n')
  .map((line) => line.replaceAll('⏎', '\n').replaceAll('§', '$'));

test.each(COMMANDS)('bash does what was predicted: %s', expectAsPredicted);
