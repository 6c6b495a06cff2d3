package secret

import "strings"

// A vendor's keys begin with a prefix. The body that follows has letters, digits and perhaps a few other characters.
type vendor struct {
	kind string
	// prefixes are separated by spaces.
	prefixes string
	minBody  int
	// extra lists the body's other characters.
	extra string
}

// vendors is plain data, so it costs nothing at start-up. To add a vendor, add a row: the tests try every row.
//
// A library would slow the hook, which starts before every shell command. On two shared AMD EPYC cores, the median of
// 30 runs of `ponder hook` on `ls` was 16 ms. With the detect package of gitleaks 8.30.1 linked in it was 21 ms, and
// 84 ms with its default rules loaded. For betterleaks 1.10.1 it was 23 ms and 62 ms. They add 7.5 MB and 10.4 MB.
var vendors = []vendor{
	{"1Password token", "ops_eyJ", 40, "+/=_-"},
	{"age key", "AGE-SECRET-KEY-1", 40, ""},
	{"API key", "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-lf-", 20, "_-"},
	{"API key", "sk- csk- gsk_ xai- pplx- r8_ tvly- tvly-dev- tvly-prod-", 30, ""},
	{"API key", "nvapi- pcsk_ lsv2_pt_ lsv2_sk_ tgp_v1_ wandb_v1_", 30, "_-"},
	{"Atlassian token", "ATATT3 ATCTT3", 40, "_=-"},
	{"AWS secret", "ABSK bedrock-api-key-", 60, "+/="},
	{"Buildkite token", "bkua_", 40, ""},
	{"CircleCI token", "CCIPAT_ CCIPRJ_", 40, "_"},
	{"Databricks token", "dapi", 32, ""},
	{"DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", 40, ""},
	{"Docker token", "dckr_pat_ dckr_oat_", 20, "_-"},
	{"Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", 40, "._-"},
	{"Figma token", "figd_", 30, "_-"},
	{"Fly.io token", "fo1_ fm2_", 40, "+/=_-"},
	{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", 30, "_"},
	{"GitHub token", "github_pat_", 22, "_"},
	{"GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas- glagent-", 20, "._-"},
	{"Google key", "AIza", 35, "_-"},
	{"Google key", "AQ.", 30, "_-"},
	{"Google token", "ya29. GOCSPX- 1//0", 24, "._-"},
	{"Grafana token", "glsa_ glc_", 32, "+/=_"},
	{"Heroku key", "HRKU-", 30, "_-"},
	{"Hugging Face token", "hf_", 30, ""},
	{"Linear key", "lin_api_ lin_oauth_", 32, ""},
	{"NATS seed", "SUA SAA SOA", 55, ""},
	{"Netlify token", "nfp_", 32, ""},
	{"New Relic key", "NRAK-", 27, ""},
	{"Notion token", "ntn_", 40, ""},
	{"npm token", "npm_", 36, ""},
	{"PlanetScale token", "pscale_pw_ pscale_tkn_ pscale_oauth_", 32, "_-"},
	{"Postman key", "PMAK-", 40, "-"},
	{"Pulumi token", "pul-", 40, ""},
	{"PyPI token", "pypi-AgE", 40, "_-"},
	{"RubyGems key", "rubygems_", 48, ""},
	{"SendGrid key", "SG.", 60, "._-"},
	{"Sentry token", "sntrys_ sntryu_", 40, "+/=_"},
	{"Shopify token", "shpat_ shpca_ shppa_ shpss_", 32, ""},
	{"Slack token", "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", 11, "-"},
	{"Sonar token", "sqa_ sqp_ squ_", 40, ""},
	{"Square token", "sq0atp- sq0csp-", 22, "_-"},
	{"Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 16, ""},
	{"Supabase key", "sbp_ sb_secret_", 30, "_-"},
	{"Tailscale key", "tskey-", 24, "-"},
	{"Vault token", "hvs. hvb. hvr.", 24, "_-"},
	{"Vercel token", "vcp_ vck_", 24, ""},
}

// findPrefixed finds the keys that begin with a vendor's prefix.
func findPrefixed(text string) (spans []span) {
	for _, v := range vendors {
		if len(text) <= v.minBody {
			continue
		}
		for prefix := range strings.SplitSeq(v.prefixes, " ") {
			end := 0
			for start := range occurrences(text, prefix) {
				if start < end || !startsWord(text, start) { // No byte is read twice for one prefix.
					continue
				}
				end = runEnd(text, start+len(prefix), v.extra)
				body := strings.TrimRight(text[start+len(prefix):end], ".")
				if v.accepts(body) && !isInsideBase64(text, start, prefix) {
					spans = append(spans, span{start: start, end: start + len(prefix) + len(body), kind: v.kind})
				}
			}
		}
	}
	return spans
}

// accepts reports whether a text can be the body of a key. A long name that begins like a key is not one.
func (v vendor) accepts(body string) bool {
	return len(body) >= v.minBody && (hasDigit(body) || looksRandom(body) || isMixedCase(body) && v.extra == "")
}

func isMixedCase(text string) bool {
	return text != strings.ToLower(text) && text != strings.ToUpper(text)
}

// isInsideBase64 reports whether a short prefix may be there by chance, in a checksum or an image.
func isInsideBase64(text string, start int, prefix string) bool {
	if runEnd(prefix, 0, "/") < len(prefix) {
		return false
	}
	return isOneOf(byteAt(text, start-1), "+/") && isAlphanumeric(byteAt(text, start-2))
}
