package secret_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/secret"
)

// Every secret and every case in these tests is made up, and model-written.
const password = "Zq81" + "hunter" + "Xk2Lm9"

// maskAndCheck masks a text, and checks what must hold for every text.
func maskAndCheck(t *testing.T, text string) string {
	t.Helper()
	masked, _ := secret.Mask(text)
	if again, kinds := secret.Mask(masked); again != masked || len(kinds) > 0 {
		t.Errorf("masking %.300q again gave %.300q", masked, again)
	}
	if strings.Count(masked, "\n") != strings.Count(text, "\n") {
		t.Fatalf("the lines of %.300q have changed", text)
	}
	if json.Valid([]byte(text)) && !json.Valid([]byte(masked)) {
		t.Errorf("%.300q is no longer JSON: %.300q", text, masked)
	}
	return masked
}

// forms have § where the secret stands.
var forms = map[string][]string{
	"password": {
		"PGPASSWORD=§ psql -c 'DROP TABLE x'", "DB_PASSWORD=§", "export DB_PASS='§'", "MYSQL_PWD=§;ls",
		"PASSWORD=§&&ls",
		"password: §", "  - POSTGRES_PASSWORD=§", `{"password": "§", "user": "bob"}`, `password := "§"`, "password = §",
		`password: str = "§"`, `var password string = "§"`, `'password' => '§',`, `if password == "§" {`,
		`connect(user="bob", password="§")`, `os.Setenv("DB_PASSWORD", "§")`, "${DB_PASSWORD:-§}",
		"spring.db.password=§",
		"Server=db;Pwd=§;Port=1", "host=db password=§ port=1", "/login?password=§&next=1", "DB_PASSWORD_PROD=§",
		"app --password § -v", "app --password=§", "mysql -u root -p§ shop", "curl -s -u bob:§ example.com",
		"sshpass -p '§' ssh", "docker login -u bob -p §", "redis-cli -a § ping", "ALTER ROLE bob WITH PASSWORD '§';",
		"<password>§</password>", `c.setPassword("§")`, "bob:§@tcp(db)/shop", "machine h login bob password §",
		"socks5://bob:§@proxy", "HTTPS://bob:§@example.com/a@b", "smtp://bob@example.com:§@mail:25",
		"\x1b[1mDB_PASS\x1b[mWORD\x1b[0m=\x1b[31m§\x1b[0m", "api-1 | DB_PASSWORD=§",
		"- name: DB_PASSWORD\n  value: §", `{"name": "DB_PASSWORD", "value": "§"}`,
		`{ key = "db.password", value = "§" }`,
		"The password is §.", "DB 비밀번호는 §입니다", "비번: §",
	},
	"secret": {"client_secret: '§'", "JWT_SECRET=§", `secret = []byte("§")`},
	"token": {
		`headers["Authorization"] = "Bearer §"`, `h.Set("Authorization", "Basic §")`, "//registry/:_authToken=§",
		`token = "§"`, "MY_TOKEN=§", "app --token §", "Cookie: a=b; sessionid=§; c=d",
	},
	"key": {"X-Api-Key: §", `apiKey: "§",`, "SECRET_KEY_BASE=§", `key = "§"`, `const APIKey = "§"`},
}

func TestOnlyTheValueIsMasked(t *testing.T) {
	for kind, list := range forms {
		for _, form := range list {
			for _, sign := range []string{"", "+", "-", "see\n"} {
				text := sign + strings.Replace(form, "§", password, 1)
				want := sign + strings.Replace(form, "§", "[masked "+kind+"]", 1)
				if got := maskAndCheck(t, text); got != want {
					t.Errorf("got %q, want %q", got, want)
					break
				}
				var encoded strings.Builder
				encoder := json.NewEncoder(&encoded)
				encoder.SetEscapeHTML(false)
				testkit.Must(0, encoder.Encode(text))
				if got := maskAndCheck(t, encoded.String()); strings.Contains(got, password) {
					t.Errorf("in JSON it became %s", got)
					break
				}
			}
		}
	}
}

func TestPasswordsOfEveryShape(t *testing.T) {
	for form, values := range map[string][]string{
		"postgres://bob:§@db/x": {"ab/cd", "a#b?c", "/ab", "1234", "a/b@c", "p%40ss", "it's", "pa$$"},
		"DB_PASSWORD=§":         {"hunter", "1234", "p@ss#w0rd!", "a&b", "ab+/cd==", "비밀번호"},
		"password: §":           {"hunter", "hunter2", "123456", "p@ss-word"},
		`password = "§"`:        {"hunter", "correct horse battery", `a\"b`, "a;b|c", "비밀번호"},
	} {
		for _, value := range values {
			want := strings.Replace(form, "§", "[masked password]", 1)
			if got := maskAndCheck(t, strings.Replace(form, "§", value, 1)); got != want {
				t.Errorf("%q in %q became %q", value, form, got)
			}
		}
	}
}

func TestAValueOnTheNextLineIsMasked(t *testing.T) {
	for _, form := range []string{
		"const dbPassword =\n  \"§\";\nconst host =\n  \"db1234\";", "PASSWORD = (\r\n    '§'\r\n)",
		"{\"password\":\n \"§\"}",
		"db:\n  password: |-\n    §\n  hosts:\n    db1234", "password =\n  \"§\" +\n  \"§\"",
	} {
		want := strings.ReplaceAll(form, "§", "[masked password]")
		if got := maskAndCheck(t, strings.ReplaceAll(form, "§", password)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, diff := range []string{
		" password =\n-  %q\n+  %q\n", " - name: DB_PASSWORD\n-  value: %q\n+  value: %q\n",
	} {
		got := maskAndCheck(t, fmt.Sprintf(diff, password, password+"2"))
		if got != fmt.Sprintf(diff, "[masked old password]", "[masked password]") {
			t.Error(got)
		}
	}
}

func TestANumericPasswordBecomesAString(t *testing.T) {
	const text, want = `{"password": 12345678, "port": 5432}`, `{"password": "[masked password]", "port": 5432}`
	if got := maskAndCheck(t, text); got != want {
		t.Error(got)
	}
	if got := maskAndCheck(t, testkit.JSON(text)); got != testkit.JSON(want) {
		t.Error(got)
	}
}

func TestWhatIsNoLiteralSecretStays(t *testing.T) {
	for _, text := range []string{
		"http://localhost:3000?email=a@b.com", "docker://node:20@sha256:" + strings.Repeat("ab12", 16),
		"http://[::1]:80/a@b", "http://host:${PORT}/a@b", "file://C:/users/a@b", "ssh://git@host:org/repo@v1",
		`password = getenv("PW")`, `password = os.environ["PW"]`, "password = form.password", "password: string",
		"Password: cfg.Password,", "f(password=pw)", "password = other", `PASSWORD="$(cat file)"`, "PASSWORD=$PW ls",
		"password: ${{ secrets.PW }}", `password = ""`, `"password=" + p + "&x"`, `"password="+p+"&x"`,
		`echo "password=" ; rm -r build ; echo "x"`, `echo "password="x; rm -r build; echo "x"`,
		"u.BearerToken = oa.v1User.BearerToken", "password = config->pw;", "password = opts?.pw", "secret = base+salt",
		"password: Config::PASSWORD", "password: @password",
		`envPassword = "DB_PASSWORD"`, `"password": "Enter your password"`, "PASSWORD_FILE=/run/secrets/db",
		"PWD=/home/bob", "--- PASS: TestKeys2 (0.01s)", "max_tokens=32000", `token = "identifier"`,
		"internal/secret/token:12-20", "Reset the password: send a link", "Use the --password flag",
		`{"key":"550e8400-e29b-41d4-a716-446655440000","password":0,"secret":null}`,
		"- name: DB_PASSWORD\n  valueFrom: vault\n- name: DB_HOST\n  value: db1234",
		`{name: "password is long", value: "abc"}`,
		"password:\n  type: string", "password:\n  \"min\": 8",
		"PASSWORD=\n\"./run\"", "password =\n  getenv(\"PW\")",
		"The password is base64-encoded", "비밀번호는 PBKDF2WithHmacSHA256으로 해시", "비밀번호는 10자 이상",
		`{"a":"password='x","b":"y'"}`, `["password:","next"]`, `cache_key = "` + filler(32) + `"`,
		"const begin = \"-----BEGIN PRIVATE " + "KEY-----\"\nlog(token)\nconst end = \"-----END PRIVATE KEY-----\"",
	} {
		if got := maskAndCheck(t, text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAPrivateKeyKeepsItsLinesAndTheirPrefixes(t *testing.T) {
	const label = "EC PRIVATE KEY-----"
	key := []string{"-----BEGIN " + label, filler(64), filler(64), "Q7Z=", "-----END " + label}
	const mask = "[masked private key]"
	masked := []string{key[0], mask, mask, mask, key[4]}
	for _, between := range []string{
		"\n", "\r\n", "\n+", "\n-", "\napi-1 | ", "\n2026-01-02T03:04:05Z ", "\n> ", "\n# ", " ", `\n`, `\\n`,
		"\x1b[0m\n\x1b[36mapi-1 |\x1b[0m ", "\\n\" +\n\t\"",
	} {
		want := strings.Repeat(between+strings.Join(masked, between), 2)
		text := strings.Repeat(between+strings.Join(key, between), 2)
		if got := maskAndCheck(t, text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := maskAndCheck(t, testkit.JSON(text)); strings.Contains(got, "Q7") {
			t.Errorf("in JSON it became %s", got)
		}
	}
}

func TestAChangedPasswordStillShowsAsChanged(t *testing.T) {
	const diff = "@@ -1 +1 @@\n-password = %q\n+password = %q\n"
	got := maskAndCheck(t, fmt.Sprintf(diff, password, password+"2"))
	if got != fmt.Sprintf(diff, "[masked old password]", "[masked password]") {
		t.Error(got)
	}
	if moved := maskAndCheck(t, fmt.Sprintf(diff, password, password)); strings.Contains(moved, "old") {
		t.Error(moved)
	}
}

func TestPondersOwnKeysAreMaskedWhateverTheirShape(t *testing.T) {
	for _, name := range provider.Variables() {
		if !strings.HasSuffix(name, "_URL") && !slices.Contains(secret.KeyVariables(), name) {
			t.Errorf("KeyVariables lacks %s", name)
		}
	}
	for _, name := range secret.KeyVariables() {
		for _, value := range []string{"open sesame", "abc123", `a"b<c>d&e`} {
			t.Setenv(name, value+"\n")
			if got := maskAndCheck(t, "it said "+value+"."); got != "it said [masked Ponder key]." {
				t.Errorf("%s: %s", name, got)
			}
			if got := maskAndCheck(t, testkit.JSON(value)); got != `"[masked Ponder key]"` {
				t.Errorf("%s: %s", name, got)
			}
		}
		t.Setenv(name, "ollama")
	}
	t.Setenv("PONDER_TOKEN", "abc123")
	if got := maskAndCheck(t, "ollama/qwen 9fabc123ef"); got != "ollama/qwen 9fabc123ef" {
		t.Error(got)
	}
}

func FuzzMask(f *testing.F) {
	for _, list := range forms {
		for _, form := range list {
			f.Add(strings.Replace(form, "§", password, 1))
		}
	}
	f.Add("-----BEGIN PRIVATE " + "KEY-----\n" + filler(64) + "\nQ7==\n-----END PRIVATE KEY-----")
	f.Add("비밀번호&00A0b1")
	f.Add("password =\n  '" + password + "'\nsecret: |\n  " + password)
	f.Fuzz(func(t *testing.T, text string) {
		maskAndCheck(t, text)
		maskAndCheck(t, testkit.JSON(text))
	})
}

func BenchmarkShortCommand(b *testing.B) {
	for b.Loop() {
		secret.Mask("git status --short && go test ./internal/...")
	}
}

// BenchmarkLongText shows that the time is linear: each text has about the same speed at both sizes.
func BenchmarkLongText(b *testing.B) {
	for name, unit := range map[string]string{
		"code": "\tif err := run(ctx, key); err != nil {\n", "secrets": "+DB_PASSWORD=" + password + "\n",
		"names": "token=", "quotes": `password='a\"`, "urls": "a://b:c", "prefixes": "sk-ant-", "jwt": "eyJ-",
		"keys": "-----BEGIN PRIVATE " + "KEY-----", "colours": "\x1b[0mx", "options": "mysql -a ", "query": "token=a&",
		"labels": "name:a", "lines": "password =\n 'a\n",
	} {
		for _, size := range []int{64 << 10, 1 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					secret.Mask(text)
				}
			})
		}
	}
}
