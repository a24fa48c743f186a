import HelperKit

runHelper()
