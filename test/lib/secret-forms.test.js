import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/lib/secrets.js';

/** One case a line, with `⏎` for a line break. Each secret, all made up, stands between « and ». */
const cases = ({ raw }) =>
  raw[0]
    .trim()
    .replaceAll('´', '`')
    .replaceAll('＄', '$')
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n'));

const SECRETS = cases`
DB_PASSWORD=«Xk9$mQ2&vL7pZ»
const password =⏎  '«correct-horse-battery»';
+const dbPassword: string =⏎+  "«swordfish»";
DB_PASSWORD = (⏎    "«swordfish»"⏎)
const db = connect(process.env.DB_PASSWORD || '«swordfish»');
const password = process.env.DB_PASSWORD ?? "«swordfish»";
password: process.env['DB_PASSWORD'] ||⏎  '«swordfish»',
os.environ.get("DB_PASSWORD", "«swordfish»")
os.getenv("DB_PASSWORD") or "«swordfish»"
os.getenv('DB_PASSWORD', default='«swordfish»')
ENV.fetch("DB_PASSWORD", "«swordfish»")
setPassword('«swordfish»');
export DB_PASS=«Fake1pw06xx» && npm start
PGPASSWORD=«swordfish» psql -h db
MYSQL_PWD=«a(b)c;d#9» mysql
PASS=«letmein»; run
DB_PASSWORD=«＄kRAkrJUU7bfLaAc»
DB_PASSWORD='«＄ecretpassword»'
DB_PASSWORD=«Xk9;mQ=2vL»
export DB_PASSWORD=«Xk9,mQ=2vL» && npm start
"password": "«,oTEzsJ+ECqDcHkD»"
password: «TwHGwh[jr7w,Ok{_a»
password: «Xk9.mQ2.vLpZ»
password = «zHPPhDQJYwSAipQo»
docker login --password «[fL~a8AW0Ose#hm2» registry
curl -u bob:«＄nOJdw341RLEyHBx» example.com
api_key: ´«XDwWE!_＄{6@dy]E8»´
A_PASSWORD=«Xk9$mQ2&vL7pZ»    POSTGRES_PASSWORD: «supersecretpassword»    api_key: ´«1a2b3c4d5e»´
use POSTGRES_PASSWORD: «supersecretpassword» for the db
DB_PASSWORD=«<Fake1pw>x»
DB_PASSWORD=«Fake1%s!&&pw»
DB_PASSWORD=«"Fake1"pw99» run
GITHUB_TOKEN=«abcdef»
password: «Xk9(mQ2)»
password: "«This is my pass»"
  pass: «swordfish»
token: «abcdefghijkl»
docker login --password «supersecret» to the registry
curl -u «key_0a1b2c3d4e5f6a7b»: example.com
Authorization: Bearer «abcdefgh»
DB_PASSWORD=«two\ words» run
DB_PASSWORD=«$2b$10$abcdefghij»
DB_PASSWORD=«my.long.phrase»
DB_PASSWORD=«pässwörd»
DB_PASSWORD=«ab"cd'ef9»
DB_PASSWORD='«it'\''s mine»' run
DB_PASSWORD='«$ecret123»'
export ADMIN_PASSWORD="«say \"hi\" 2 me»" OTHER=1
DB_PASSWORD_PROD=«swordfish»⏎PORT=5432
STRIPE_KEY=«9f8e7d6c5b4a39281706»
SECRET_KEY_BASE=«9f8e7d6c5b4a39281706»
: ＄{DB_PASSWORD:-«Fake1pw»}
set -gx API_TOKEN «Fake1pw09xx»
setenv DB_PASSWORD «swordfish»
ENV DB_PASSWORD «swordfish»
$env:DB_PASSWORD = "«swordfish»"
docker run -e POSTGRES_PASSWORD=«swordfish» -p 5432:5432 postgres
docker run -e "DB_PASSWORD=«Xk9$mQ2»" app
POSTGRES_PASSWORD: «supersecretpassword»
  POSTGRES_PASSWORD: «password»⏎  POSTGRES_DB: app
  password: «changeme» # for now
  password: «my_secret_password»
  password: «correct horse battery staple»⏎  user: ada
  password: «123456»
  password: '«it''s mine»'
  - MYSQL_ROOT_PASSWORD=«root!pw»
db:⏎  password: |⏎    «first line⏎    second line»⏎  user: ada
password:⏎  «Fake1pw10xx»⏎user: ada
{ user: ada, password: «hunter2», port: 1 }
- name: DB_PASSWORD⏎  value: «swordfish»
{"name":"API_TOKEN","value":"«abcdefghij»"}
client_secret: «abcdefghijkl»
{"password": "«abc»", "user": "ada"}
{"db":{"passphrase":"«a \"b\" \\ c»"}}
{"auth": "«Ym9iOkZha2UxcHc=»"}
password = "«s3 cr3t»" # TOML
password = """«⏎long one⏎»"""
password = «swordfish»
spring.datasource.password=«swordfish»
aws_secret_access_key = «wJalr/K7MDENG+bPxRfiCY»
//registry.example.com/:_authToken=«0a1b2c3d-4e5f»
Server=db;User Id=sa;Password=«Fake!1pw»;Encrypt=true
<password>«swordfish»</password>
<add key="ApiKey" value="«abcdefghij»"/>
machine example.com login bob password «swordfish»
requirepass «swordfish»
const apiKey: string = '«abcdefghij»';
os.environ["DB_PASSWORD"] = "«swordfish»"
connect(user="ada", password="«swordfish»")
'password' => '«swordfish»',
define('DB_PASSWORD', '«swordfish»');
password := "«swordfish»"
CREATE USER ada WITH PASSWORD '«swordfish»';
CREATE USER ada IDENTIFIED BY '«swordfish»';
api_key: ´«1a2b3c4d5e6f7a8b9c0d»´
- **Password:** «Fake1pw11xx»
**API key**: ´«1a2b3c4d5e6f7a8b9c0d»´
**Password**: ´«swordfish»´
Set ´DB_PASSWORD=«swordfish»´ first.
| password | «Fake1pw12xx» |
the password is «Fake1pw13xx» for now
rotate password: «hunter2» before Friday
curl -H 'X-Api-Key: «1a2b3c4d5e6f»' example.com
curl -H "PRIVATE-TOKEN: «1a2b3c4d5e6f»" example.com
Authorization: Basic «Ym9iOnB3»
Authorization: «1a2b3c4d5e6f7a8b»
Proxy-Authorization: Bearer «12|abcDEF:ghi»
{"Authorization": "Bearer «abc123def456»"}
curl -H 'Cookie: «theme=dark; sid=1a2b3c4d5e6f»' example.com
https://example.com/?user=ada&password=«p%40ss»&next=1
https://example.com/v1?key=«1a2b3c4d5e6f7a8b»&q=1
https://example.com/b?sv=1&sig=«1a2B3c%2F4d5e6f»
curl -d 'password=«swordfish»&user=ada' example.com
redis://:«Fake1pw»@cache:6379
postgres://app:«Fa/ke#1?pw»@db/x
smtp://ada@example.com:«Fake1pw»@mail.example.com
https://«0123456789abcdef0123456789»@example.com/r.git
curl -u bob:«Fake1pw01xx» https://example.com
curl -sS -H 'a: b; c' \⏎  --user "bob:«two words»" example.com
curl -subob:«swordfish» example.com
curl -u bob:'«Fa$ke 1»' example.com
docker login --password «Fake1pw04xx»
docker login -u bob -p «swordfish» example.com
tool --db-password=«swordfish» --verbose
tool --password «swordfish» --verbose
tool --token "«abcdefghij»" --api-key «1a2b3c4d»
["tool", "--password", "«swordfish»"]
mysql -u root -p«swordfish» app
sshpass -p «swordfish» ssh -p 2222 host
redis-cli -h cache -a «swordfish» ping
sqlcmd -U sa -P '«Fake!1pw»'
openssl rsa -passin pass:«swordfish» -in a.pem
htpasswd -bc users bob «swordfish»
htpasswd -nb bob «swordfish» > users
keytool -storepass «swordfish» -list
aws configure set aws_secret_access_key «wJalrK7MDENG»
echo «swordfish» | docker login -u bob --password-stdin
echo "«swordfish»" | sudo -S ls
`;

const INNOCENT = cases`
password = getS3DbPassword(userId)
token: this.oAuth2Client.idToken,
DB_PASSWORD=＄myDbPasswordV2
password: string
  password: string;
  password?: string | undefined,
  password: SecretStr
  password: Optional[str] = None
  password: String,
def login(user: str, password: str) -> Token:
  password: z.string().min(8),
  password: hashedPassword
  password: req.body.password,
{ token: refreshed, password: chosen }
password = getpass()
password = input("Password: ")
self.password = password
password = user_input
const token = base64Token2;
const secret = await vault.read(name);
token = tokens[0]
  secret: KeyObject
  password: formState
the --token specifies the caller
Error: invalid password: authentication failed
def sign(self, private_key: ed25519.Ed25519PrivateKey, secret: str):
def sign(token=request.owner_key, secret=None):
if(r.password=null,t.at(-1)!=r.check)this._getKey=e,this._array=[]
const regKey = ´//＄{host}＄{port}´
print(f"password={password!r}")
Token: "#cccccc",
page.getByRole('textbox', { name: 'Password' }).fill(typed2);
grep -E '(PASS|FAIL)|^ok'
token = sha256(a + b)
connect(user=user, password=pw)
connect(⏎    password=chosen,⏎)
API_KEY = os.environ["API_KEY"]
apiKey: process.env.API_KEY2,
if (password === confirmation) return;
typeof token === 'string'
const shown = hidden ? password : other;
let t = Token::Identifier2;
<input type="password" value={password} />
<Login password={password} />
"password": "Password",
"password": "Enter your password",
"password": { "type": "string" }
password:⏎  type: string
credentials: 'include'
DB_PASSWORD=
DB_PASSWORD=""
DB_PASSWORD=＄{DB_PASSWORD}
DB_PASSWORD=$(cat /run/secrets/db)
DB_PASSWORD=<your password>
API_KEY=your-api-key-here
DB_PASSWORD_FILE=/run/secrets/db1
PWD=/home/ada/src2
password: ＄{{ secrets.DB_PASSWORD }}
password: "{{ vault_password }}"
password: ********
password: !vault |
id-token: write
max_tokens: 100000
PASSWORD_MIN_LENGTH=12
secretName: tls-cert-2024
cache_key: user-avatar-2
--- PASS: TestLogin2 (0.00s)
pass: 1200
src/auth/password.ts:12:export function check2()
/etc/passwd:root2:x
Password: must be at least 8 characters
Password: required
password: the user's password
    password: User password
The password is incorrect. Reset your password: open the settings page.
The password is hashed with argon2id, and the token is base64.
The secret: consistency matters more than speed.
Use the --password flag, or --password-stdin instead.
  --password PASSWORD   what to log in with
  --token string   what to log in with
Set ´password=´ and ´token=´ in the file.
| Password | Description |
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
Cookie: theme=dark
postgres://app:＄{DB_PASSWORD}@db/x
http://localhost:3000/users/@ada
curl -u "$USER:$PASSWORD" example.com
curl -u bob example.com
mysql -u root -p app
docker run --name mysql -p3306:3306 -u 1000:1000 mysql
docker login example.com && mkdir -p build2
find /var/lib/mysql -print
git push -u origin main:main
echo "$TOKEN" | docker login --password-stdin
const password = process.env.DB_PASSWORD || '';
setPassword('');
setPasswordError('Too short');
const password =⏎  await prompt('Password: ');
`;

/** As the text stands in a tool's arguments. */
const inJson = (text) => JSON.stringify({ command: `cd app\n${text}\nls`, timeout: 5 });

test.each(SECRETS)('masks the whole value, and nothing else, in %j', (marked) => {
  const [text, masked] = [marked.replace(/[«»]/g, ''), marked.replace(/«[^»]*»/g, '[masked]')];
  expect(maskSecrets(text)).toBe(masked);
  expect(maskSecrets(masked)).toBe(masked);
  expect(maskSecrets(`${text}\n`.replaceAll('\n', '\r\n'))).toBe(`${masked}\n`.replaceAll('\n', '\r\n'));
  expect(maskSecrets(inJson(text))).toBe(inJson(masked));
});

test.each(INNOCENT)('leaves %j alone', (text) => {
  expect(maskSecrets(text)).toBe(text);
  expect(maskSecrets(inJson(text))).toBe(inJson(text));
});

test.each([
  'DB_PASSWORD=«»',
  'password: «»',
  '"token": "«»"',
  'curl -u bob:«»',
  'Authorization: Bearer «»',
  'ghp_«»',
])('masks a value of megabytes to its end in %s', (form) => {
  const masked = maskSecrets(`${form.replace('«»', 'a1'.repeat(2_000_000))} `);
  expect(masked.slice(0, 100)).toBe(`${form.replace(/(ghp_)?«»/, '[masked]')} `);
});
